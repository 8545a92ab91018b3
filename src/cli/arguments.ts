import { type Command, InvalidArgumentError } from "commander";
import { parseDurationMs } from "../kube/api/duration.ts";
import { didYouMean } from "../kube/api/suggest.ts";

export const commandsUnder = (command: Command): Command[] => [command, ...command.commands.flatMap(commandsUnder)];

/** Rewrites the spellings that kubectl accepts and commander does not: `-o=json`, `--confirm=true`, `-v=4`. */
export function normalizeArguments(program: Command, args: readonly string[]): string[] {
  const options = commandsUnder(program).flatMap((command) => command.options);
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const flags = args.slice(0, end).flatMap((arg) => {
    const [, flag, value] = /^(-\w|--[\w-]+)=(.*)$/s.exec(arg) ?? [];
    if (flag === undefined || value === undefined) return arg;
    const isSwitch = options.some((option) => option.isBoolean() && [option.short, option.long].includes(flag));
    const isOn = isSwitch ? switchValue(flag, value) : undefined;
    if (isOn !== undefined) return isOn ? flag : [];
    const takesValue = options.some((option) => option.short === flag && !option.isBoolean());
    return takesValue ? [flag, value] : arg;
  });
  return [...flags, ...args.slice(end)];
}

function switchValue(flag: string, value: string): boolean | undefined {
  if (value === "true" || value === "false") return value === "true";
  if (flag === "--dry-run" && ["client", "server", "none"].includes(value)) return value !== "none";
  if (flag === "-v" && /^\d+$/.test(value)) return Number(value) > 0;
  return undefined;
}

/** For `NODE… -- COMMAND`: commander drops the dashes and hands over both sides as one list of operands. */
export function splitAtDashes(operands: readonly string[], argv = process.argv): { before: string[]; after: string[] } {
  const after = argv.includes("--") ? argv.slice(argv.indexOf("--") + 1) : [];
  return { before: operands.slice(0, operands.length - after.length), after };
}

/** Parser for a flag that may be given several times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** Parser for a duration flag. A bare number means seconds, as it does in kubectl's `--request-timeout`. */
export function durationMs(text: string): number {
  const ms = parseDurationMs(/^\d+$/.test(text) ? `${text}s` : text);
  if (ms === undefined || ms < 0) throw new InvalidArgumentError("Expected a duration such as 30s, 5m or 1h30m.");
  return ms;
}

/** For choices that are too heavy to load before the command runs, and so cannot be declared to commander. */
export function oneOf<T extends string>(choices: readonly T[], what: string, text: string): T {
  const choice = choices.find((candidate) => candidate === text);
  if (choice) return choice;
  throw new Error(`${what} "${text}" is not one of ${choices.join(", ")}${didYouMean(text, choices)}`);
}
