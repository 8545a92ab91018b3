export const GROUP = "slipway.dev";

/** Each duty, by its field in a FleetPolicy, with the type of the condition that reports on it. */
export const DUTY_CONDITIONS = {
  csrApproval: "CSRApproval",
  draining: "Draining",
  cleanup: "Cleanup",
  report: "Report",
  apply: "Apply",
  autoUpdate: "AutoUpdate",
  spark: "Spark",
} as const;

export type DutyName = keyof typeof DUTY_CONDITIONS;

export const DUTY_NAMES = Object.keys(DUTY_CONDITIONS) as DutyName[];

/** They hold claims, and so need the maintenance ledger to run. */
export const LEDGER_DUTIES: readonly DutyName[] = ["draining", "cleanup"];

/** They change nothing in the cluster. */
export const OBSERVING_DUTIES: readonly DutyName[] = ["report", "spark"];
