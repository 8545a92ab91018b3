import { BmcError, type BmcFailure } from "../bmc-error.ts";
import { type Answer, withoutSecrets } from "../http-exchange.ts";
import { at, stringAt, stringsAt } from "../json-fields.ts";

const BUSY =
  /SYS518|InvalidOperationForSystemState|UnableToModifyDuringSystemPOST|ServiceTemporarilyUnavailable|SessionLimitExceeded/;

/** A BMC's answer that is no success. */
export class Refusal extends BmcError {
  readonly status: number;
  readonly #words: string;

  constructor(asked: string, { status, json }: Answer, secrets: readonly (string | undefined)[]) {
    const { summary, words } = messagesOf([at(json, "error", "@Message.ExtendedInfo")].flat());
    const said = withoutSecrets(summary || (stringAt(json, "error", "message") ?? ""), secrets);
    const kind = kindOf(asked, status, words);
    const lead = kind === "credentials" ? "the BMC rejected the credentials: " : "";
    super(kind, `${lead}${asked} got HTTP ${status}${said && `: ${said}`}`);
    this.status = status;
    this.#words = `${words} ${stringAt(json, "error", "code")} ${stringAt(json, "error", "message")}`;
  }

  /** Whether a message's id, text or arguments match. */
  mentions(pattern: RegExp): boolean {
    return pattern.test(this.#words);
  }
}

/** With no statuses: any refusal. */
export const isRefusal = (error: unknown, ...statuses: number[]): error is Refusal =>
  error instanceof Refusal && (statuses.length === 0 || statuses.includes(error.status));

/** Reads a list of Redfish messages: `summary` is for people, `words` is all of it. */
export function messagesOf(messages: unknown[]): { summary: string; words: string } {
  const lines = messages.map((info) =>
    [stringAt(info, "MessageId")?.split(".").at(-1), stringAt(info, "Message")].filter(Boolean).join(": "),
  );
  const details = messages.flatMap((info) => [
    ...stringsAt(info, "MessageArgs"),
    ...stringsAt(info, "RelatedProperties"),
  ]);
  return { summary: lines.filter(Boolean).slice(0, 3).join("; "), words: [...lines, ...details].join(" ") };
}

function kindOf(asked: string, status: number, words: string): BmcFailure {
  if (status === 429 || status === 503 || BUSY.test(words)) return "busy";
  if (status === 401 || (status === 403 && asked.startsWith("GET "))) return "credentials";
  return status === 405 || status === 501 ? "unsupported" : "failed";
}
