import { useEffect, useState } from "preact/hooks";
import type { NodeSummaryState } from "../../insight/node-summary.ts";
import type { Grouping } from "./groups.ts";
import { MARKS, NODE_ROUTE } from "./parts.tsx";

/** All that the user has chosen. It is kept in the address, so that it outlasts a reload. `node` is empty on the overview. */
export type Address = {
  readonly node: string;
  readonly grouping: Grouping;
  readonly search: string;
  readonly state: NodeSummaryState | undefined;
};

function readAddress(): Address {
  const query = new URLSearchParams(location.search);
  return {
    // A node's name needs no escaping, so anything escaped is simply no node.
    node: location.hash.startsWith(NODE_ROUTE) ? location.hash.slice(NODE_ROUTE.length) : "",
    grouping: query.get("by") === "job" ? "job" : "rack",
    search: query.get("find") ?? "",
    state: (Object.keys(MARKS) as NodeSummaryState[]).find((state) => state === query.get("state")),
  };
}

function queryOf({ grouping, search, state }: Address): string {
  const chosen = Object.entries({ by: grouping === "job" ? grouping : "", find: search, state: state ?? "" });
  const query = new URLSearchParams(chosen.filter(([, value]) => value)).toString();
  return query && `?${query}`;
}

export function useAddress(): [Address, (change: Partial<Address>) => void] {
  const [address, setAddress] = useState(readAddress);
  useEffect(() => {
    // It also follows a link within the page.
    addEventListener("popstate", () => setAddress(readAddress()));
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && readAddress().node) location.hash = "#/";
    });
    setAddress(readAddress());
  }, []);
  useEffect(() => {
    document.title = address.node ? `${address.node} · Slipway` : "Slipway";
  }, [address.node]);
  return [
    address,
    (change) => {
      const next = { ...readAddress(), ...change };
      setAddress(next);
      history.replaceState(null, "", location.pathname + queryOf(next) + location.hash);
    },
  ];
}
