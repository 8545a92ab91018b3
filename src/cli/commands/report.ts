import { Command } from "commander";
import { globalsOf, supportingDryRun } from "../globals.ts";

export function reportCommand(): Command {
  return supportingDryRun(new Command("report"))
    .description("Show nodes, capacity and its use, GPUs, workloads, volumes, and what would block a drain")
    .action(async (_, command: Command) => {
      const { printReport } = await import("../fleet/report.ts");
      await printReport(globalsOf(command));
    });
}
