import { isSameJson } from "./equal.ts";
import { isRecord } from "./record.ts";

export type PatchOperation = { op: "add" | "replace"; path: string; value: unknown } | { op: "remove"; path: string };

/** The JSON Patch that turns `before` into `after`. A list that differs is replaced whole. */
export function jsonPatch(before: unknown, after: unknown, path = ""): PatchOperation[] {
  if (!isRecord(before) || !isRecord(after)) {
    return isSameJson(before, after) ? [] : [{ op: "replace", path, value: after }];
  }
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key): PatchOperation[] => {
    const member = `${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
    const [old, value] = [before, after].map((record) => (Object.hasOwn(record, key) ? record[key] : undefined));
    if (value === undefined) return old === undefined ? [] : [{ op: "remove", path: member }];
    return old === undefined ? [{ op: "add", path: member, value }] : jsonPatch(old, value, member);
  });
}
