import { Command } from "commander";
import { globalsOf, supportingDryRun } from "../globals.ts";

const POLICY_FLAG = ["-f, --filename <file>", "YAML or JSON file of the policy, or - for standard input"] as const;

export function networkCommand(): Command {
  const render = supportingDryRun(new Command("render"))
    .description("Print a policy's desired state with its captures resolved, without a cluster")
    .requiredOption(...POLICY_FLAG)
    .requiredOption("--state <file>", "a saved state: nmstate YAML, or a NodeNetworkState")
    .action(async (_, command: Command) => {
      const { renderPolicies } = await import("../network/render.ts");
      await renderPolicies(globalsOf(command));
    });
  const diff = supportingDryRun(new Command("diff"))
    .description("Check a policy, and show what it would change on each node")
    .requiredOption(...POLICY_FLAG)
    .action(async (_, command: Command) => {
      const { diffPolicies } = await import("../network/diff.ts");
      await diffPolicies(globalsOf(command));
    });
  const show = supportingDryRun(new Command("show"))
    .description("Print a node's links as a tree")
    .argument("<node>", "the node")
    .action(async (node: string, _, command: Command) => {
      const { showLinks } = await import("../network/show.ts");
      await showLinks(node, globalsOf(command));
    });
  return new Command("network")
    .description("See nodes' networks, and try policies before applying them")
    .addCommand(render)
    .addCommand(diff)
    .addCommand(show);
}
