import { z } from "zod";
import { type Finding, findCondition } from "../../kube/api/conditions.ts";
import { timestamp } from "../../kube/api/objects.ts";

export const text = (description: string) => z.string().optional().describe(description);
export const texts = (description: string) => z.array(z.string()).optional().describe(description);
export const flag = (description: string) => z.boolean().optional().describe(description);
export const int64 = (description: string) => z.int().meta({ format: "int64" }).optional().describe(description);
export const time = (description: string) => z.iso.datetime({ offset: true }).optional().describe(description);
export const textMap = (description: string) => z.record(z.string(), z.string()).optional().describe(description);

export const ATOMIC_MAP = { "x-kubernetes-map-type": "atomic" };

export const localReference = (description: string) =>
  z
    .object({ name: z.string().default("").describe("Its name.") })
    .meta(ATOMIC_MAP)
    .describe(description);

/** Kept in the schemas so that existing manifests apply. */
export const UNSUPPORTED = "Accepted, and has no effect: it serves the installation of OpenShift.";

export const looseReference = z.object({ name: text("Its name."), namespace: text("Its namespace.") });
export const fullReference = z.object({
  name: z.string().describe("Its name."),
  namespace: z.string().describe("Its namespace."),
});

const conditionSchema = z.object({
  type: z.string().describe("What the condition is about."),
  status: z.string().describe("True, False or Unknown."),
  reason: text("A stable CamelCase cause, for programs."),
  message: text("The cause in words, for people."),
  lastTransitionTime: time("When `status` last changed."),
  lastHeartbeatTime: time("When anything in the condition last changed."),
});

export const conditionsSchema = z.array(conditionSchema).optional();

/** This API's conditions have a heartbeat and no observed generation. */
export type HeartbeatCondition = z.infer<typeof conditionSchema>;

/** The conditions to store. The heartbeat moves only with the content, so that an unchanged world costs no write. */
export function stampHeartbeats(
  previous: readonly HeartbeatCondition[] | undefined,
  findings: readonly Finding[],
  nowMs: number,
): HeartbeatCondition[] {
  const now = timestamp(nowMs);
  return findings.map(({ type, status, reason, message }) => {
    const before = findCondition(previous, type);
    if (before?.status === status && before.reason === reason && before.message === message) return before;
    const lastTransitionTime = before?.status === status ? before.lastTransitionTime : now;
    return { type, status, reason, message, lastTransitionTime, lastHeartbeatTime: now };
  });
}

const ARCHITECTURE_ALIASES: Record<string, string> = { "": "x86_64", amd64: "x86_64", aarch64: "arm64" };

/** One spelling for each architecture. */
export const architectureOf = (given = ""): string =>
  Object.hasOwn(ARCHITECTURE_ALIASES, given) ? (ARCHITECTURE_ALIASES[given] ?? given) : given;

export const isHttpUrl = (url: string): boolean => /^https?:\/\/\S+$/.test(url) && URL.canParse(url);
