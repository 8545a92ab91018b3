// The commands that people run most, as a bundle of their own that loads faster. The launcher knows their verbs.
import { config } from "zod";
import { claimsCommand } from "./commands/claims.ts";
import { nodeCommand } from "./commands/node.ts";
import { statusCommand } from "./commands/status.ts";
import { whyCommand } from "./commands/why.ts";
import { runProgram } from "./program.ts";

// Compiling a parser for each schema takes longer than it saves in one report.
config({ jitless: true });
void runProgram([statusCommand(), whyCommand(), claimsCommand(), nodeCommand()]);
