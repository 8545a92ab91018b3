import { Command } from "commander";
import { globalsOf, supportingDryRun } from "../globals.ts";

export function statusCommand(): Command {
  return supportingDryRun(new Command("status"))
    .description("Show what needs a person, the progress of every rollout, and the budgets")
    .option("-w, --watch", "keep it up to date")
    .action(async (_, command: Command) => {
      const { showStatus } = await import("../insight/status.ts");
      await showStatus(globalsOf(command));
    });
}
