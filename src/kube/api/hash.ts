import { createHash } from "node:crypto";

/** Stored names hold it, so it must never change. */
export const shortHash = (text: string, digits = 10): string =>
  createHash("sha256").update(text).digest("hex").slice(0, digits);
