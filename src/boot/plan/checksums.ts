import type { ImageSource } from "../api/steps.ts";
import { StepFailure } from "./failure.ts";

export type Digest = { readonly algorithm: string; readonly hex: string };

const ALGORITHMS: Readonly<Record<number, string>> = { 32: "md5", 64: "sha256", 128: "sha512" };

export function digestOf(text: string, type: ImageSource["checksumType"]): Digest {
  const hex = text.trim().toLowerCase();
  const algorithm = /^[0-9a-f]+$/.test(hex) ? ALGORITHMS[hex.length] : undefined;
  if (!algorithm)
    throw new StepFailure("ChecksumUnavailable", "the checksum is not an MD5, SHA-256 or SHA-512 digest, or a URL");
  if (type && type !== "auto" && type !== algorithm) {
    throw new StepFailure(
      "ChecksumUnavailable",
      `checksumType is ${type}, but the checksum has the length of ${algorithm}`,
    );
  }
  return { algorithm, hex };
}

const GNU_LINE = /^(?<hex>[0-9a-f]{32,128})(?:\s+\*?(?<name>.+))?$/i;
const BSD_LINE = /^[\w-]+ ?\((?<name>.+)\) ?= ?(?<hex>[0-9a-f]{32,128})$/i;

/** The digest of `fileName` in the output of `sha256sum` or its kin, with or without `--tag`, or a lone digest. */
export function digestIn(listing: string, fileName: string, type: ImageSource["checksumType"]): Digest | undefined {
  const entries = listing
    .split("\n")
    .map((line) => (GNU_LINE.exec(line.trim()) ?? BSD_LINE.exec(line.trim()))?.groups)
    .flatMap((entry) => (entry?.hex && ALGORITHMS[entry.hex.length] ? [{ hex: entry.hex, name: entry.name }] : []))
    .filter(({ hex }) => !type || type === "auto" || ALGORITHMS[hex.length] === type);
  const [strongest] = entries
    .filter(({ name = "-" }) => (name === "-" ? entries.length === 1 : name.split("/").at(-1) === fileName))
    .toSorted((a, b) => b.hex.length - a.hex.length);
  return strongest && digestOf(strongest.hex, type);
}
