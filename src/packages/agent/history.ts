import path from "node:path";
import { isRecord } from "../../kube/api/record.ts";
import type { Run } from "./invocation.ts";
import { warn } from "./output.ts";

type History = { readonly "current-version": string; readonly history: readonly unknown[] };

const historyFile = ({ settings }: Run, name: string) => path.join(settings.stateDir, "history", `${name}.json`);

/** The version is `unknown` with no history, and empty with a damaged one, which is set aside. */
export function readHistory(run: Run, packageName: string): History {
  const file = historyFile(run, packageName);
  if (!run.host.stat(file)) return { "current-version": "unknown", history: [] };
  const history = parseHistory(run.host.readText(file));
  if (history) return history;
  warn(`${file} is damaged; keeping it as ${file}.backup`);
  run.host.rename(file, `${file}.backup`);
  return { "current-version": "", history: [] };
}

export function recordVersion(run: Run, packageName: string, version: string): void {
  const before = readHistory(run, packageName);
  const history = [{ version, time: new Date().toISOString() }, ...before.history];
  run.host.write(historyFile(run, packageName), JSON.stringify({ ...before, "current-version": version, history }));
}

function parseHistory(text: string): History | undefined {
  try {
    const value: unknown = JSON.parse(text);
    const isHistory = isRecord(value) && typeof value["current-version"] === "string" && Array.isArray(value.history);
    return isHistory ? (value as History) : undefined;
  } catch {
    return undefined;
  }
}
