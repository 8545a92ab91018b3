import { Command } from "commander";
import { globalsOf, supportingDryRun } from "../globals.ts";

export function whyCommand(): Command {
  return supportingDryRun(new Command("why"))
    .description("Follow what a node or a rollout waits for to its root, and say what to do")
    .argument("<node>", "name of a node, of a host that is to become one, or of a rollout")
    .action(async (node: string, _, command: Command) => {
      const { showWhy } = await import("../insight/why.ts");
      await showWhy(node, globalsOf(command));
    });
}
