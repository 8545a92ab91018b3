import { useMemo, useRef, useState } from "preact/hooks";
import type { NodeSummaryState } from "../../insight/node-summary.ts";
import type { Address } from "./address.ts";
import type { FleetMapState } from "./fleet.ts";
import { GroupingChoice, JobsNotice } from "./grouping.tsx";
import { byJob, byRack, type Filter, type Group, keepingUnchanged } from "./groups.ts";
import { cellOf, walkingWithKeys } from "./map-keys.ts";
import { Badge, MARKS, None, nodeHref } from "./parts.tsx";

/** Up to this many nodes, each has room for its name. */
const NAMED_UP_TO = 64;
const WIDE_GROUP = 96;

type Props = { fleet: FleetMapState; address: Address; onChoice: (change: Partial<Address>) => void };

export function FleetMap({ fleet, address: { grouping, state: only, search }, onChoice }: Props) {
  const { cells, racks, overview, jobs } = fleet;
  const filter = useMemo<Filter>(() => ({ state: only, text: search.trim().toLowerCase() }), [only, search]);
  const [pointed, setPointed] = useState("");
  const last = useRef<HTMLElement | undefined>(undefined);
  const counts = useMemo(() => {
    const byState = new Map<NodeSummaryState, number>();
    for (const { state } of cells.values()) byState.set(state, (byState.get(state) ?? 0) + 1);
    return byState;
  }, [cells]);
  const hasJobs = grouping === "job" && (jobs?.status.state === "live" || jobs?.status.state === "lost");
  const cards = hasJobs ? jobs.cards : undefined;
  const drawn = useRef<readonly Group[]>([]);
  const shown = useMemo(() => {
    drawn.current = keepingUnchanged(drawn.current, cards ? byJob(cards, cells, filter) : byRack(racks, filter));
    return drawn.current;
  }, [cards, cells, racks, filter]);
  const isNamed = shown.reduce((sum, group) => sum + group.cells.length, 0) <= NAMED_UP_TO;
  const blocks = useMemo(
    () => shown.map((group) => <GroupBlock key={group.name} group={group} isNamed={isNamed} />),
    [shown, isNamed],
  );
  const point = ({ target }: Event) => setPointed((earlier) => (target as HTMLElement).dataset.node ?? earlier);
  const cell = cells.get(pointed);
  const prompt = `Find a node or ${cards ? "job" : "rack"}`;

  return (
    <section class="panel fleet" aria-labelledby="fleet">
      <header>
        <h2 id="fleet">
          Fleet <small>{`${cells.size.toLocaleString()} nodes, by ${cards ? "job" : overview?.rackLabel}`}</small>
        </h2>
        <GroupingChoice grouping={grouping} onGrouping={(chosen) => onChoice({ grouping: chosen })} />
        <input
          type="search"
          aria-label={prompt}
          placeholder={prompt}
          value={search}
          onInput={({ currentTarget }) => onChoice({ search: currentTarget.value })}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.isComposing) return;
            // Or the same key would go on to open the node that it has only just moved to.
            event.preventDefault();
            goToMatch(shown, filter.text);
          }}
        />
      </header>
      <div class="legend" role="group" aria-label="Show one state">
        {(Object.keys(MARKS) as NodeSummaryState[]).map((state) => (
          <button
            key={state}
            type="button"
            aria-pressed={filter.state === state}
            onClick={() => onChoice({ state: filter.state === state ? undefined : state })}
          >
            <span class={`cell is-${state}`} aria-hidden="true">
              {MARKS[state]}
            </span>
            {state} <b>{counts.get(state) ?? 0}</b>
          </button>
        ))}
      </div>
      {grouping === "job" && <JobsNotice jobs={jobs} />}
      <p class="caption" id="caption" title={cell?.detail}>
        {cell ? (
          <>
            <b>{cell.name}</b> <Badge state={cell.state} /> {cell.detail}
          </>
        ) : (
          "Point at a node, or walk the map with the arrow keys. Enter opens a node."
        )}
      </p>
      <div
        class={isNamed ? "map named" : "map"}
        role="group"
        aria-label="Map of the fleet"
        tabIndex={0}
        onMouseOver={point}
        {...walkingWithKeys(last, point)}
      >
        {blocks}
      </div>
      {shown.length === 0 && cells.size > 0 && <p class="quiet">No node matches.</p>}
      {cells.size === 0 && <None isPartial={overview?.forbidden.length !== 0}>The cluster has no nodes.</None>}
    </section>
  );
}

/** Opens the only match, or the one whose whole name was typed. Of several, the first gets the focus. */
function goToMatch(groups: readonly Group[], text: string): void {
  const names = new Set(groups.flatMap(({ cells }) => cells.map(({ name }) => name)));
  const [first] = names;
  if (first === undefined) return;
  if (names.has(text) || names.size === 1) location.hash = nodeHref(names.has(text) ? text : first);
  else cellOf(first)?.focus();
}

function GroupBlock({ group, isNamed }: { group: Group; isNamed: boolean }) {
  return useMemo(
    () => (
      <div class={group.cells.length > WIDE_GROUP ? "group wide" : "group"} role="group" aria-label={group.name}>
        <h3 title={group.name}>{group.name}</h3>
        {group.size && <small>{group.size}</small>}
        <div>
          {group.cells.map(({ name, state }) => (
            <a
              key={name}
              class={`cell is-${state}`}
              href={nodeHref(name)}
              data-node={name}
              tabIndex={-1}
              aria-label={`${name}: ${state}`}
            >
              {isNamed ? (
                <>
                  <b>{name}</b> {`${MARKS[state]} ${state}`}
                </>
              ) : (
                MARKS[state]
              )}
            </a>
          ))}
        </div>
      </div>
    ),
    [group, isNamed],
  );
}
