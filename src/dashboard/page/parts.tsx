import type { NodeSummaryState } from "../../insight/node-summary.ts";
import type { Shortened } from "../messages.ts";

/** A state never shows by colour alone. */
export const MARKS: Record<NodeSummaryState, string> = {
  failed: "×",
  blocked: "!",
  draining: "↓",
  working: "▸",
  verifying: "?",
  down: "–",
  sick: "+",
  held: "H",
  waiting: "·",
  ready: "✓",
};

export const NODE_ROUTE = "#/node/";

export const nodeHref = (name: string): string => NODE_ROUTE + encodeURIComponent(name);

export const NodeLink = ({ name }: { name: string }) => <a href={nodeHref(name)}>{name}</a>;

/** The id of a rollout's or a budget's card, which an address can name. */
export const cardId = ({ kind, name }: { kind: string; name: string }): string => `${kind}/${name}`;

/** What a shortened list leaves out, and the command that lists it. */
export const Rest = ({ of, noun, see }: { of: Shortened<unknown>; noun?: string; see?: string }) =>
  of.count > of.first.length ? (
    <span class="quiet">
      {["and", (of.count - of.first.length).toLocaleString(), "more", noun].filter(Boolean).join(" ")}
      {see && `; see ${see}`}
    </span>
  ) : null;

export const Badge = ({ state }: { state: string }) => <span class={`badge is-${state}`}>{state}</span>;

/** An empty list proves nothing to a user who may not list everything. */
export const None = ({ isPartial, children }: { isPartial: boolean; children: string }) => (
  <p class="quiet">{isPartial ? "None that you may see." : children}</p>
);

const MINUTES = { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" } as const;
const TO_THE_MINUTE = new Intl.DateTimeFormat(undefined, MINUTES);
const TO_THE_SECOND = new Intl.DateTimeFormat(undefined, { ...MINUTES, second: "2-digit" });

export function Time({ at, isExact }: { at: string | number; isExact?: boolean }) {
  const [date, format] = [new Date(at), isExact ? TO_THE_SECOND : TO_THE_MINUTE];
  return Number.isNaN(date.getTime()) ? <>{at}</> : <time title={date.toISOString()}>{format.format(date)}</time>;
}
