import type { ComponentChildren } from "preact";
import type { BudgetCard, NodeRequest, Overview, Shortened } from "../messages.ts";
import type { FleetMapState } from "./fleet.ts";
import { Badge, cardId, NodeLink, None, Rest, Time } from "./parts.tsx";

type Cells = FleetMapState["cells"];

/** Any other state is a reason for which the budget grants nothing now. */
const LOOKS: Record<string, string> = { Open: "ready", Paused: "paused", InvalidBudget: "failed", Unknown: "waiting" };

export function Budgets({ overview: { budgets, forbidden }, cells }: { overview: Overview; cells: Cells }) {
  return (
    <section class="panel" aria-labelledby="budgets">
      <h2 id="budgets" tabIndex={-1}>
        Budgets
      </h2>
      {budgets.length === 0 && (
        <None isPartial={forbidden.length > 0}>There is no MaintenanceBudget, so every claim is granted at once.</None>
      )}
      {budgets.map((budget) => (
        <Budget key={budget.name} budget={budget} cells={cells} />
      ))}
    </section>
  );
}

function Budget({ budget, cells }: { budget: BudgetCard; cells: Cells }) {
  const { name, state, message, window, nextStartAt, out, broken, queue } = budget;
  const isSaidElsewhere =
    state === "Unknown" ||
    (state === "WindowClosed" && window?.changesAt) ||
    queue.causes.first.some((cause) => cause.message.includes(message));
  return (
    <article id={cardId({ kind: "MaintenanceBudget", name })} tabIndex={-1}>
      <header>
        <h3>{name}</h3>
        <span class={`badge is-${LOOKS[state] ?? "blocked"}`}>{state}</span>
      </header>
      <p>{limitsOf(budget)}</p>
      {state !== "Open" && !isSaidElsewhere && <p class="quiet">{message}</p>}
      {window?.changesAt && (
        <p>
          {window.open ? "The window closes " : "The next window opens "}
          <Time at={window.changesAt} />
        </p>
      )}
      {nextStartAt && (
        <p>
          The next start is allowed <Time at={nextStartAt} />
        </p>
      )}
      <Listing title="Out of service" count={out.count}>
        <Requests requests={out.requests} cells={cells} />
      </Listing>
      {broken && (
        <Listing title="Broken, and not counted" count={broken.count}>
          <Requests requests={broken.requests} cells={cells} />
        </Listing>
      )}
      <Listing title="Queue" count={queue.count}>
        {queue.causes.first.map((cause) => (
          <div key={cause.message}>
            <p class="quiet">{cause.message}</p>
            <Requests requests={cause.requests} />
          </div>
        ))}
        <Rest of={queue.causes} noun="causes" see="slipway claims" />
      </Listing>
    </article>
  );
}

/** With `cells`, each node has its state. A claim's phase is never shown, since "Ready" would read as the node's. */
const Requests = ({ requests, cells }: { requests: Shortened<NodeRequest>; cells?: Cells }) => (
  <ul class="requests">
    {requests.first.map(({ reason, requester, nodes }) => (
      <li key={`${requester}\n${reason}`}>
        <p>
          {reason} {requester && <small>{`by ${requester}`}</small>}
        </p>
        <p class="nodes">
          {nodes.first.map((name) => (
            <span key={name}>
              <NodeLink name={name} /> {cells && <Badge state={cells.get(name)?.state ?? "absent"} />}
            </span>
          ))}
          <Rest of={nodes} />
        </p>
      </li>
    ))}
    {requests.count > requests.first.length && (
      <li>
        <Rest of={requests} noun="reasons" see="slipway claims" />
      </li>
    )}
  </ul>
);

function limitsOf({ out, selected, limit, topology, broken, isPartial }: BudgetCard): string {
  if (isPartial) return "You may not see enough to count its nodes and its queue";
  return [
    `${out.count} of ${selected} nodes out`,
    limit !== undefined && `at most ${limit}`,
    topology?.maxUnavailable !== undefined && `at most ${topology.maxUnavailable} per ${topology.key}`,
    topology?.maxDomains !== undefined && `in at most ${topology.maxDomains} of ${topology.key} at once`,
    broken && `${broken.count} of at most ${broken.limit} broken nodes besides`,
  ]
    .filter(Boolean)
    .join("; ");
}

const Listing = ({ title, count, children }: { title: string; count: number; children: ComponentChildren }) =>
  count > 0 ? (
    <details open>
      <summary>{`${title} (${count})`}</summary>
      {children}
    </details>
  ) : null;
