import { openDashboard } from "../dashboard/open.ts";
import { untilAborted } from "../kube/clock.ts";
import { withClient } from "./connect.ts";
import type { Globals } from "./globals.ts";
import { print, printNote } from "./terminal.ts";

export async function runDashboard(flags: Globals & { port: number; rackLabel?: string }): Promise<void> {
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => stop.abort());
  await withClient(flags, async (client) => {
    try {
      const dashboard = await openDashboard(client, { ...flags, signal: stop.signal });
      print(dashboard.url);
      printNote("Open it in a browser. It only reads. Ctrl-C ends it.");
      await untilAborted(stop.signal);
      await dashboard.close();
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    }
  });
}
