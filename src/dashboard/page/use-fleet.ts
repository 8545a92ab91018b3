import { useEffect, useRef, useState } from "preact/hooks";
import { type Frame, HEARTBEAT_MS } from "../messages.ts";
import { afterFrame, type FleetMapState, NO_FLEET } from "./fleet.ts";
import type { Grouping } from "./groups.ts";

const SILENCE_MS = 3 * HEARTBEAT_MS;

/** `connecting` is before a stream's first frame. Unless it is `open`, the fleet is as it was at `lastFrameAtMs`. */
export type Stream = { readonly state: "connecting" | "open" | "dropped"; readonly lastFrameAtMs?: number | undefined };

export function useFleet(grouping: Grouping): { fleet: FleetMapState; stream: Stream } {
  const [fleet, setFleet] = useState(NO_FLEET);
  const [state, setState] = useState<Stream["state"]>("connecting");
  const lastFrameAtMs = useRef<number | undefined>(undefined);

  useEffect(() => {
    let source: EventSource | undefined;
    let watchdog: ReturnType<typeof setTimeout> | undefined;
    const noteDrop = () => setState("dropped");
    const expectFrame = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => {
        noteDrop();
        connect();
      }, SILENCE_MS);
    };
    function connect() {
      source?.close();
      clearTimeout(watchdog);
      // A browser allows one host six connections, which tabs in the background would use up.
      if (document.hidden) return setState((earlier) => (earlier === "open" ? "connecting" : earlier));
      let isFirst = true;
      source = new EventSource(`api/frames?by=${grouping}`);
      source.addEventListener("error", () => {
        isFirst = true;
        noteDrop();
      });
      source.addEventListener("message", ({ data }: MessageEvent<string>) => {
        const [frame, isWhole] = [JSON.parse(data) as Frame, isFirst];
        isFirst = false;
        setFleet((earlier) => afterFrame(isWhole ? NO_FLEET : earlier, frame));
        lastFrameAtMs.current = Date.now();
        setState("open");
        expectFrame();
      });
      expectFrame();
    }
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      document.removeEventListener("visibilitychange", connect);
      source?.close();
      clearTimeout(watchdog);
    };
  }, [grouping]);

  return { fleet, stream: { state, lastFrameAtMs: lastFrameAtMs.current } };
}
