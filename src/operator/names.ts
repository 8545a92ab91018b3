// Apart from install.ts, which loads every module, because each command that connects to a cluster loads these.

/** The name of the operator's Deployment and ServiceAccount, and of its roles and their bindings. */
export const OPERATOR_NAME = "slipway-operator";

/** The Lease that NodeWright also competes for, so that the two never run at once. */
export const LEASE_NAME = "3c22c1ae.nvidia.com";

/** On a Deployment that has no replicas, and only records the version and settings of an operator that runs elsewhere. */
export const RUNS_OUTSIDE_ANNOTATION = "slipway.dev/runs-outside";

/** Where NodeWright's docs install it, in the order in which its plugin looks. */
export const USUAL_NAMESPACES = ["nodewright", "skyhook"];
