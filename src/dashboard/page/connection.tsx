import type { Overview } from "../messages.ts";
import { Time } from "./parts.tsx";
import type { Stream } from "./use-fleet.ts";

type Props = { overview: Overview | undefined; stream: Stream };

export const isLive = ({ overview, stream }: Props): boolean => stream.state === "open" && !overview?.lost;

export function ConnectionBadge(props: Props) {
  if (isLive(props)) return <span class="badge is-ready">live</span>;
  if (props.stream.state === "connecting") return <span class="badge is-waiting">connecting</span>;
  return <span class="badge is-failed">disconnected</span>;
}

/** Gives the time of the data, and not the later one at which the loss was noticed. */
export function ConnectionNotice({ overview, stream: { state, lastFrameAtMs } }: Props) {
  const lost = overview?.lost;
  const dataAtMs = lost?.sinceMs ?? lastFrameAtMs;
  if (state !== "dropped" && !lost) return null;
  return (
    <p class="notice is-failed">
      The connection to {state === "dropped" ? <code>slipway dashboard</code> : "the cluster"} is lost.{" "}
      {dataAtMs !== undefined && (
        <>
          This is the fleet as it was on <Time at={dataAtMs} isExact />.{" "}
        </>
      )}
      Trying again…{" "}
      <small>
        {state === "dropped"
          ? "If you have started the command anew, open the new address that it printed."
          : lost?.message}
      </small>
    </p>
  );
}
