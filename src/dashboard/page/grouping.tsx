import type { Grouping } from "./groups.ts";
import type { Jobs } from "./jobs.ts";

type GroupingProps = { grouping: Grouping; onGrouping: (grouping: Grouping) => void };

export const GroupingChoice = ({ grouping, onGrouping }: GroupingProps) => (
  <label class="grouping">
    Group by{" "}
    <select value={grouping} onChange={({ currentTarget }) => onGrouping(currentTarget.value as Grouping)}>
      <option value="rack">rack</option>
      <option value="job">job</option>
    </select>
  </label>
);

/** Why the map does not show the jobs as they are, if it does not. */
export function JobsNotice({ jobs }: { jobs: Jobs | undefined }) {
  const { state = "reading", message } = jobs?.status ?? {};
  const text = {
    reading: "Reading the cluster's pods…",
    forbidden: "You may not list and watch pods in all namespaces, so the nodes stay grouped by rack.",
    lost: "The pods cannot be followed, so these are the jobs as they last were. Trying again…",
    live: jobs?.cards.length === 0 && "No running pod belongs to a job that Slipway recognises.",
  }[state];
  const isTrouble = state === "forbidden" || message !== undefined;
  return (
    <div role="status" hidden={!text}>
      <p class={isTrouble ? "notice is-blocked" : "quiet"}>
        {text} {message && <small>{message}</small>}
      </p>
    </div>
  );
}
