import type { RolloutProgress } from "../../insight/rollouts.ts";
import { type ClusterView, forbiddenIn } from "../../insight/view/view.ts";
import { printWarning } from "../terminal.ts";

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
  ["s", 1000],
] as const;

/** In the two largest units: `3d4h`, `12m30s`, `2h`. */
export function span(ms: number): string {
  const at = UNITS.findIndex(([, size]) => ms >= size);
  const [large, small] = at === -1 ? [] : UNITS.slice(at);
  if (!large) return "0s";
  const rest = small ? Math.floor((ms % large[1]) / small[1]) : 0;
  return `${Math.floor(ms / large[1])}${large[0]}${rest > 0 ? `${rest}${small?.[0]}` : ""}`;
}

const two = (value: number) => String(value).padStart(2, "0");

/** In the user's time zone, with the date unless it is today. */
export function clockTime(time: string, nowMs: number): string {
  const at = new Date(time);
  const clock = `${two(at.getHours())}:${two(at.getMinutes())}`;
  const isToday = at.toDateString() === new Date(nowMs).toDateString();
  return isToday ? clock : `${at.getFullYear()}-${two(at.getMonth() + 1)}-${two(at.getDate())} ${clock}`;
}

export const listed = (items: readonly string[], most: number): string =>
  items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");

/** As kubectl takes it. */
export const shortName = ({ kind, name }: Pick<RolloutProgress, "name"> & { kind: string }): string =>
  `${kind === "Skyhook" ? "skyhook" : "nncp"}/${name}`;

export const gapWarning = (view: ClusterView): string | undefined =>
  forbiddenIn(view).length > 0
    ? `you may not list ${forbiddenIn(view).join(", ")}, so this may be incomplete`
    : undefined;

/** For commands that can say nothing without the nodes. */
export function checkGaps(view: ClusterView): void {
  if (view.gaps.has("nodes")) throw new Error("you may not list nodes");
  const warning = gapWarning(view);
  if (warning) printWarning(warning);
}
