import { useEffect, useState } from "preact/hooks";
import { type OutageBar, type OutageTimeline, TIMELINE_HOURS } from "../messages.ts";
import { NodeLink, Time } from "./parts.tsx";
import { Table } from "./table.tsx";
import { useFetch } from "./use-fetch.ts";

/** Histories come from the API server, so they are read again only when `cause` changes, or this often. */
const EVERY_MS = 30_000;

const LOOKS: Record<OutageBar["state"], { style: string; mark: string }> = {
  succeeded: { style: "is-done", mark: "✓" },
  "under way": { style: "is-working", mark: "▸" },
  failed: { style: "is-failed", mark: "×" },
  "called off": { style: "is-held", mark: "–" },
};

type Drawn = Exclude<OutageTimeline, { problem: string }>;

/** Of the fleet, or of one `node` with a table of its outages. */
export function Timeline({ node, cause, isShown = true }: { node?: string; cause: unknown; isShown?: boolean }) {
  const [hours, setHours] = useState(node ? 168 : 24);
  const [round, setRound] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setRound((count) => count + Number(isShown && !document.hidden)), EVERY_MS);
    return () => clearInterval(timer);
  }, [isShown]);
  const path = `api/timeline?hours=${hours}${node ? `&node=${encodeURIComponent(node)}` : ""}`;
  return (
    <section class="panel timeline" aria-label={node ? "Outages" : "Timeline"}>
      <header>
        {node ? <h3>Outages</h3> : <h2>Timeline</h2>}
        <select
          aria-label="Period"
          value={hours}
          onChange={({ currentTarget }) => setHours(Number(currentTarget.value))}
        >
          {TIMELINE_HOURS.map((each) => (
            <option key={each} value={each}>
              {each === 1 ? "Last hour" : each <= 24 ? `Last ${each} hours` : `Last ${each / 24} days`}
            </option>
          ))}
        </select>
      </header>
      {/* The key keeps an answer for the period before from being drawn under this one. */}
      <Outages key={path} path={path} cause={`${round} ${String(cause)}`} withTable={node !== undefined} />
    </section>
  );
}

function Outages({ path, cause, withTable }: { path: string; cause: string; withTable: boolean }) {
  const value = useFetch<OutageTimeline>(path, cause);
  if ("problem" in value) return <p class="quiet">{value.problem}</p>;
  if (value.rows.length === 0) return <p class="quiet">There was no outage in this period.</p>;
  return (
    <>
      <Chart timeline={value} />
      {withTable && <OutageTable bars={value.rows.flatMap(({ bars }) => bars).toReversed()} />}
      {value.moreNodes > 0 && <p class="quiet">{`and ${value.moreNodes} more nodes; see slipway history`}</p>}
      {value.isTruncated && <p class="quiet">Some outages of this period no longer fit in their node's history.</p>}
    </>
  );
}

function Chart({ timeline: { rows, sinceMs, nowMs } }: { timeline: Drawn }) {
  const percent = (atMs: number) => Math.min(100, (100 * Math.max(0, atMs - sinceMs)) / (nowMs - sinceMs));
  return (
    <>
      <div class="tracks">
        {rows.map(({ node, bars }) => (
          <div key={node}>
            <NodeLink name={node} />
            <div class="track">
              {bars.map((bar, index) => (
                <span
                  key={index}
                  role="img"
                  class={LOOKS[bar.state].style}
                  style={{
                    right: `${100 - percent(bar.endedMs)}%`,
                    width: `${percent(bar.endedMs) - percent(bar.beganMs)}%`,
                  }}
                  title={titleOf(bar)}
                >
                  {LOOKS[bar.state].mark}
                </span>
              ))}
            </div>
          </div>
        ))}
        <p class="axis quiet">
          <Time at={sinceMs} /> <Time at={(sinceMs + nowMs) / 2} /> <Time at={nowMs} />
        </p>
      </div>
      <p class="quiet">
        {Object.entries(LOOKS)
          .map(([state, { mark }]) => `${mark} ${state}`)
          .join(" · ")}
      </p>
    </>
  );
}

function lengthOf({ beganMs, endedMs }: OutageBar): string {
  const seconds = Math.max(0, Math.round((endedMs - beganMs) / 1000));
  return seconds < 120
    ? `${seconds}s`
    : seconds < 7200
      ? `${Math.round(seconds / 60)}min`
      : `${(seconds / 3600).toFixed(1)}h`;
}

const titleOf = (bar: OutageBar): string =>
  [
    `${new Date(bar.beganMs).toLocaleString()}, for ${lengthOf(bar)}; pods evicted: ${bar.podsEvicted}`,
    ...bar.claims.map(({ requester, reason, versions, outcome }) =>
      [outcome, requester, reason, versions].filter(Boolean).join(" · "),
    ),
  ].join("\n");

const OutageTable = ({ bars }: { bars: readonly OutageBar[] }) => (
  <Table
    columns={["Began", "Lasted", "Evicted", "Outcome", "Requester", "Versions", "Reason"]}
    rows={bars.flatMap((bar) =>
      bar.claims.map(({ outcome, requester, versions, reason }, at) => [
        // The claims of one outage share its times.
        ...(at === 0 ? [<Time key="began" at={bar.beganMs} />, lengthOf(bar), String(bar.podsEvicted)] : ["", "", ""]),
        outcome,
        requester,
        versions,
        reason,
      ]),
    )}
  />
);
