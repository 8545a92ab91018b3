import type { Labels } from "../../kube/api/selectors.ts";

/** The mark by which a drain waits for the pod, while `spark` is enabled. */
export const sparkDriverMark = (labels: Labels): string | undefined =>
  labels["spark-role"] === "driver" ? "spark-role=driver" : undefined;
