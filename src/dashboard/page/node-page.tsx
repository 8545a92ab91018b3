import { useEffect, useRef, useState } from "preact/hooks";
import type { NodeExplanation } from "../../insight/why/why.ts";
import type { NodeDetails, NodeRecord, NodeRecords } from "../messages.ts";
import type { FleetMapState } from "./fleet.ts";
import { Badge, NodeLink, Time } from "./parts.tsx";
import { Table } from "./table.tsx";
import { Timeline } from "./timeline.tsx";
import { useFetch } from "./use-fetch.ts";

/** Records come from the API server, so they are read again only when the node's state changes, or this often. */
const RECORDS_EVERY_MS = 30_000;

export function NodePage({ name, fleet }: { name: string; fleet: FleetMapState }) {
  const cell = fleet.cells.get(name);
  const path = `api/nodes/${encodeURIComponent(name)}`;
  const [round, setRound] = useState(0);
  const details = useFetch<NodeDetails>(path, fleet, "command");
  const records = useFetch<NodeRecords>(`${path}/records`, `${round} ${cell?.state}`);
  // While the map groups by job, it tells at once when this node's jobs change.
  const ownJobs = fleet.jobs?.cards.filter(({ nodes }) => nodes.includes(name));
  const jobs = useFetch<NodeRecord>(
    `${path}/jobs`,
    JSON.stringify([round, cell?.state, ownJobs?.map((job) => [job.name, job.accelerators])]),
  );
  const record = (part: keyof NodeRecords) => ("problem" in records ? records : records[part]);
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    heading.current?.focus({ preventScroll: true });
    const timer = setInterval(() => setRound((count) => count + Number(!document.hidden)), RECORDS_EVERY_MS);
    return () => clearInterval(timer);
  }, []);

  return (
    <main class="node">
      <header>
        <a href="#/">← Fleet</a>
        <h2 ref={heading} tabIndex={-1}>
          {name} {"why" in details && <Badge state={details.why.state} />} <small>{cell?.rack}</small>
        </h2>
      </header>
      {"problem" in details ? (
        <p role="status">{details.problem}</p>
      ) : (
        <>
          <Why why={details.why} />
          {details.repairs.rows.length > 0 && <Part title="Repairs" part={details.repairs} none="" />}
          <Part title="Jobs" part={jobs} none="No job runs on this node." />
          <Part title="Packages" part={details.packages} none="No NodeWright or Skyhook selects this node." />
          {details.firmware && <Part title="Firmware" part={details.firmware} none="" />}
          <Part title="Hardware" part={record("hardware")} none="The node reports nothing." />
          <Part title="Network" part={record("network")} none="The node reports no address." />
          <Part title="Recent events" part={record("events")} none="There are none." />
        </>
      )}
      {/* A machine's history outlives its Node, so this shows even without one. */}
      <Timeline node={name} cause={cell?.state} />
    </main>
  );
}

function Why({ why: { node: subject, steps, also, todo, needsPerson } }: { why: NodeExplanation }) {
  return (
    <section class="panel why" aria-label="Why">
      <h3>Why</h3>
      <ol>
        {steps.map(({ message, since, node }, index) => (
          <li key={index}>
            {message}{" "}
            {since && (
              <small>
                since <Time at={since} />
              </small>
            )}{" "}
            {node && node !== subject && <NodeLink name={node} />}
          </li>
        ))}
      </ol>
      <p class={needsPerson ? "todo is-blocked" : "todo"}>
        <b>What to do:</b> {todo}
      </p>
      {also.map((other) => (
        <p key={other.message} class="quiet">{`Also: ${other.message}${other.todo ? `. ${other.todo}` : ""}`}</p>
      ))}
    </section>
  );
}

function Part({ title, part, none }: { title: string; part: NodeRecord; none: string }) {
  return (
    <section class="panel" aria-label={title}>
      <h3>{title}</h3>
      {"problem" in part || part.rows.length === 0 ? (
        <p class="quiet">{"problem" in part ? part.problem : none}</p>
      ) : (
        <Table
          columns={part.columns}
          rows={part.rows.map((row) =>
            row.map((value, at) => (part.columns[at] === "When" ? <Time key={at} at={value} isExact /> : value)),
          )}
        />
      )}
    </section>
  );
}
