import { render } from "preact";
import { useMemo } from "preact/hooks";
import { useAddress } from "./address.ts";
import { Attention } from "./attention.tsx";
import { Budgets } from "./budgets.tsx";
import { ConnectionBadge, ConnectionNotice, isLive } from "./connection.tsx";
import { keepFocus, useReturnToOverview } from "./keep-place.ts";
import { FleetMap } from "./map.tsx";
import { NodePage } from "./node-page.tsx";
import { Rollouts } from "./rollouts.tsx";
import { Timeline } from "./timeline.tsx";
import { Reach } from "./use-fetch.ts";
import { useFleet } from "./use-fleet.ts";

function App() {
  const [address, choose] = useAddress();
  const { fleet, stream } = useFleet(address.grouping);
  const [{ node }, { overview }] = [address, fleet];
  useReturnToOverview(node);
  const [command, cluster] = [stream.state === "open", isLive({ overview, stream })];
  const reach = useMemo(() => ({ command, cluster }), [command, cluster]);
  const forbidden = overview?.forbidden ?? [];
  return (
    <Reach.Provider value={reach}>
      <div class={cluster ? undefined : "stale"}>
        <div class="top">
          <header>
            <h1>Slipway</h1>
            <span class="quiet">{overview?.cluster}</span>
            <ConnectionBadge overview={overview} stream={stream} />
          </header>
          <div role="alert">
            <ConnectionNotice overview={overview} stream={stream} />
          </div>
        </div>
        {overview?.trippedBreakers.map(({ policy, message }) => (
          <p key={policy} class="notice is-failed" role="note">{`A breaker has tripped. ${message}`}</p>
        ))}
        {forbidden.length > 0 && (
          <p class="notice is-blocked" role="note">
            {`You may not list and watch ${forbidden.join(", ")}, so this may be incomplete.`}
          </p>
        )}
        {overview && node && <NodePage key={node} name={node} fleet={fleet} />}
        {overview && (
          // Hidden, not removed, so that coming back finds it as it was left and costs no redraw.
          <main class="overview" hidden={node !== ""}>
            <Attention overview={overview} />
            <FleetMap fleet={fleet} address={address} onChoice={choose} />
            <div class="side">
              <Rollouts overview={overview} cells={fleet.cells} />
              <Budgets overview={overview} cells={fleet.cells} />
            </div>
            <Timeline cause={overview.rollouts.map(({ state }) => state).join()} isShown={node === ""} />
          </main>
        )}
      </div>
    </Reach.Provider>
  );
}

render(<App />, document.body);
keepFocus();
