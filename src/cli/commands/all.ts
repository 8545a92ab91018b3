import type { Command } from "commander";
import { internal } from "../help.ts";
import { bmcCommand } from "./bmc.ts";
import { bootImageCommand } from "./boot-image.ts";
import { bundleCommand } from "./bundle.ts";
import { claimsCommand } from "./claims.ts";
import { completionCommand } from "./completion.ts";
import { convertCommand } from "./convert.ts";
import { crdsCommand } from "./crds.ts";
import { dashboardCommand } from "./dashboard.ts";
import { demoCommand } from "./demo.ts";
import { deploymentPolicyCommand } from "./deployment-policy.ts";
import { discoveredCommand } from "./discovered.ts";
import { discoveryServiceCommands } from "./discovery-services.ts";
import { doctorCommand } from "./doctor.ts";
import { firmwareCommand } from "./firmware.ts";
import { historyCommand } from "./history.ts";
import { holdCommand } from "./hold.ts";
import { hostsCommand } from "./hosts.ts";
import { interopCommand } from "./interop.ts";
import { maintainCommand } from "./maintain.ts";
import { manifestsCommand } from "./manifests.ts";
import { networkCommand } from "./network.ts";
import { nodeCommand } from "./node.ts";
import { operatorCommand } from "./operator.ts";
import { packageCommand } from "./package.ts";
import { planCommand } from "./plan.ts";
import { promoteCommand } from "./promote.ts";
import { releaseCommand } from "./release.ts";
import { repairsCommand } from "./repairs.ts";
import { reportCommand } from "./report.ts";
import { resetCommand } from "./reset.ts";
import { retestCommand } from "./retest.ts";
import { retireCommand } from "./retire.ts";
import { revisionsCommand, rollbackCommand } from "./rollback.ts";
import { statusCommand } from "./status.ts";
import { switchCommands } from "./switches.ts";
import { takeoverValuesCommand } from "./takeover-values.ts";
import { updateStateCommand } from "./update-state.ts";
import { validateCommand } from "./validate.ts";
import { versionCommand } from "./version.ts";
import { waitCommand } from "./wait.ts";
import { whyCommand } from "./why.ts";

const under = (heading: string, ...commands: Command[]) => commands.map((command) => command.helpGroup(`${heading}:`));

/** In the order of the help. */
export const allCommands = (): Command[] => [
  ...under("Get started", demoCommand(), completionCommand()),
  ...under(
    "See what is happening",
    statusCommand(),
    whyCommand(),
    dashboardCommand(),
    claimsCommand(),
    repairsCommand(),
    historyCommand(),
    reportCommand(),
  ),
  ...under("Prepare a change", packageCommand(), validateCommand(), planCommand(), networkCommand(), bundleCommand()),
  ...under(
    "Steer a rollout",
    waitCommand(),
    ...switchCommands(),
    promoteCommand(),
    revisionsCommand(),
    rollbackCommand(),
    nodeCommand(),
    deploymentPolicyCommand(),
    resetCommand(),
    updateStateCommand(),
  ),
  ...under(
    "Take nodes out of service",
    holdCommand(),
    releaseCommand(),
    retestCommand(),
    maintainCommand(),
    retireCommand(),
  ),
  ...under(
    "Manage bare metal",
    hostsCommand(),
    firmwareCommand(),
    discoveredCommand(),
    bootImageCommand(),
    bmcCommand(),
  ),
  ...under(
    "Install and migrate",
    doctorCommand(),
    versionCommand(),
    manifestsCommand(),
    crdsCommand(),
    convertCommand(),
    takeoverValuesCommand(),
    interopCommand(),
  ),
  ...[operatorCommand(), ...discoveryServiceCommands()].map(internal),
];
