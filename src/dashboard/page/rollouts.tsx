import type { RolloutProgress } from "../../insight/rollouts.ts";
import type { Overview } from "../messages.ts";
import type { FleetMapState } from "./fleet.ts";
import { Badge, cardId, NodeLink, None } from "./parts.tsx";

type Cells = FleetMapState["cells"];

const PARTS = ["done", "working", "failed", "blocked", "waiting"] as const;
const SUBJECTS: Partial<Record<RolloutProgress["kind"], string>> = {
  NodeNetworkConfigurationPolicy: "network",
  FirmwarePolicy: "firmware",
};

export function Rollouts({ overview: { rollouts, forbidden }, cells }: { overview: Overview; cells: Cells }) {
  return (
    <section class="panel" aria-labelledby="rollouts">
      <h2 id="rollouts" tabIndex={-1}>
        Rollouts
      </h2>
      {rollouts.length === 0 && (
        <None isPartial={forbidden.length > 0}>There is no NodeWright, Skyhook, network policy or FirmwarePolicy.</None>
      )}
      {rollouts.map((rollout) => (
        <Rollout key={rollout.uid} rollout={rollout} cells={cells} />
      ))}
    </section>
  );
}

/** The text, with each name of a node as a link. */
const withLinks = (text: string, cells: Cells) =>
  text.split(/(\w(?:[\w.-]*\w)?)/).map((word, at) => (cells.has(word) ? <NodeLink key={at} name={word} /> : word));

function Rollout({ rollout, cells }: { rollout: RolloutProgress; cells: Cells }) {
  const { name, kind, state, message, total, done, waiting, blocked = 0 } = rollout;
  const shares = { ...rollout, blocked, waiting: waiting - blocked };
  const rest = (["working", "failed", "waiting"] as const).flatMap((part) =>
    rollout[part] > 0 ? `${rollout[part]} ${part}` : [],
  );
  return (
    <article id={cardId(rollout)} tabIndex={-1}>
      <header>
        <h3>
          {name} <small>{SUBJECTS[kind] ?? "packages"}</small>
        </h3>
        <Badge state={state} />
      </header>
      <div
        class="bar"
        role="progressbar"
        aria-label={name}
        aria-valuemin={0}
        aria-valuemax={total}
        aria-valuenow={done}
      >
        {PARTS.map((part) => (
          <span key={part} class={`is-${part}`} style={{ flexGrow: shares[part] }} />
        ))}
      </div>
      <p>
        {[`${done} of ${total} done`, ...rest].join(", ")}
        {blocked > 0 && (
          <>
            {" "}
            <span class="whole">{`(${blocked} blocked)`}</span>
          </>
        )}
      </p>
      {message && <p class="quiet">{withLinks(message, cells)}</p>}
      {rollout.drift?.messages.map((each) => (
        <p key={each} class="quiet">
          {withLinks(each, cells)}
        </p>
      ))}
    </article>
  );
}
