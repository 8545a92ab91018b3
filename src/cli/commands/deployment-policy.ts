import { Command } from "commander";
import { deploymentPolicyResetCommand } from "./deployment-policy-reset.ts";

export function deploymentPolicyCommand(): Command {
  return new Command("deployment-policy")
    .alias("dp")
    .description("Manage the batches of a rollout; also as dp")
    .addCommand(deploymentPolicyResetCommand());
}
