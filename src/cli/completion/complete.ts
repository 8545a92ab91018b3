import type { Command } from "commander";
import { isInternal } from "../help.ts";
import { safeLine } from "../terminal.ts";
import { findFlag, flagsOf, nextArgument, type CursorPosition, positionAfter, splitAssignment } from "./position.ts";

type Candidate = { word: string; about?: string };

// The last line of an answer, in the protocol of kubectl's plugins.
const OFFER_FILES = ":0";
const OFFER_NO_FILES = ":4";

/** Names come from the cluster and end up on a command line, so none may mean anything to a shell. */
const PLAIN_WORD = /^[\w.:=-]+$/;

/** The lines that answer a Tab: `word<TAB>description`, then what to do about files. The last word is the unfinished one. */
export async function complete(program: Command, words: readonly string[]): Promise<string[]> {
  const parts = splitAssignment(words.at(-1) ?? "");
  const typed = parts.pop() ?? "";
  const before = [...words.slice(0, -1), ...parts];
  if (before.includes("--")) return [OFFER_FILES];
  if (parts.length > 0 && !findFlag(positionAfter(program, before).command, parts.join(""))) return [OFFER_NO_FILES];

  const candidates = await candidatesAt(positionAfter(program, before), typed);
  if (candidates === "files") return [OFFER_FILES];
  const lines = candidates
    .filter(({ word }) => word.startsWith(typed) && PLAIN_WORD.test(word))
    .map(({ word, about }) => (about ? `${word}\t${safeLine(about)}` : word));
  return [...lines, OFFER_NO_FILES];
}

async function candidatesAt(position: CursorPosition, typed: string): Promise<Candidate[] | "files"> {
  const { command, pending } = position;
  if (pending) return valuesOf(/<(\w+)/.exec(pending.flags)?.[1] ?? "", pending.argChoices, position);
  if (typed.startsWith("-")) {
    const flags = flagsOf(command).flatMap(({ short, long, hidden, description }) =>
      // A flag with two long spellings has one of them as its `short`.
      [short, long].flatMap((word) => (word?.startsWith("--") && !hidden ? { word, about: description } : [])),
    );
    return [...flags, { word: "--help", about: "display help for command" }];
  }
  if (command.commands.length > 0) {
    return command.commands
      .filter((child) => !isInternal(child))
      .map((child) => ({ word: child.name(), about: child.summary() || child.description() }));
  }
  const argument = nextArgument(position);
  return argument ? valuesOf(argument.name(), argument.argChoices, position) : [];
}

/** A value is completed by what the help calls it, so a new command needs no code here. */
async function valuesOf(placeholder: string, choices: string[] | undefined, position: CursorPosition) {
  const noun = placeholder.toLowerCase().replace(/s$/, "");
  if (!choices && ["file", "dir", "path", "folder"].includes(noun)) return "files";
  // A Tab is no place for an error message.
  const words = choices ?? (await (await import("./names.ts")).namesOf(noun, position).catch(() => []));
  return words.filter((word) => !position.operands.includes(word)).map((word) => ({ word }));
}
