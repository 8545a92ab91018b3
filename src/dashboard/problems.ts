import { describeError, hasCode } from "../kube/errors.ts";
import type { Problem } from "./messages.ts";

/** `right` is as in "list events". What may not be read is unknown, which is not the same as none. */
export const forbidden = (right: string): Problem => ({ problem: `You may not ${right}, so this is unknown.` });

export const problemOf = (error: unknown, right: string): Problem =>
  hasCode(error, 403) ? forbidden(right) : { problem: describeError(error), mayPass: !hasCode(error, 404) };
