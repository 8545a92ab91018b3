#!/usr/bin/env node
import { bootImageCommand } from "./commands/boot-image.ts";
import { bmcCommand } from "./commands/bmc.ts";
import { bundleCommand } from "./commands/bundle.ts";
import { claimsCommand } from "./commands/claims.ts";
import { completionCommand } from "./commands/completion.ts";
import { crdsCommand } from "./commands/crds.ts";
import { dashboardCommand } from "./commands/dashboard.ts";
import { demoCommand } from "./commands/demo.ts";
import { deploymentPolicyCommand } from "./commands/deployment-policy.ts";
import { discoveredCommand } from "./commands/discovered.ts";
import { discoveryServiceCommands } from "./commands/discovery-services.ts";
import { holdCommand } from "./commands/hold.ts";
import { hostsCommand } from "./commands/hosts.ts";
import { maintainCommand } from "./commands/maintain.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { manifestsCommand } from "./commands/manifests.ts";
import { networkCommand } from "./commands/network.ts";
import { nodeCommand } from "./commands/node.ts";
import { operatorCommand } from "./commands/operator.ts";
import { packageCommand } from "./commands/package.ts";
import { planCommand } from "./commands/plan.ts";
import { releaseCommand } from "./commands/release.ts";
import { reportCommand } from "./commands/report.ts";
import { resetCommand } from "./commands/reset.ts";
import { retireCommand } from "./commands/retire.ts";
import { statusCommand } from "./commands/status.ts";
import { switchCommands } from "./commands/switches.ts";
import { updateStateCommand } from "./commands/update-state.ts";
import { validateCommand } from "./commands/validate.ts";
import { versionCommand } from "./commands/version.ts";
import { waitCommand } from "./commands/wait.ts";
import { whyCommand } from "./commands/why.ts";
import { runProgram } from "./program.ts";

await runProgram([
  // One a line, in the order of the help.
  demoCommand(),
  validateCommand(),
  dashboardCommand(),
  planCommand(),
  statusCommand(),
  whyCommand(),
  waitCommand(),
  ...switchCommands(),
  resetCommand(),
  updateStateCommand(),
  nodeCommand(),
  packageCommand(),
  deploymentPolicyCommand(),
  networkCommand(),
  claimsCommand(),
  holdCommand(),
  releaseCommand(),
  maintainCommand(),
  hostsCommand(),
  discoveredCommand(),
  bootImageCommand(),
  bmcCommand(),
  retireCommand(),
  reportCommand(),
  bundleCommand(),
  operatorCommand(),
  ...discoveryServiceCommands(),
  crdsCommand(),
  manifestsCommand(),
  doctorCommand(),
  completionCommand(),
  versionCommand(),
]);
