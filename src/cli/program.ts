import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { describeError } from "../kube/errors.ts";
import { commandsUnder, normalizeArguments } from "./arguments.ts";
import { programName } from "./called-as.ts";
import { addGlobalFlags, refuseUnsupportedFlags } from "./globals.ts";
import { HELP } from "./help.ts";
import { printFailure, safeText, tolerateClosedOutput } from "./terminal.ts";

/** Parses the command line and runs one command. A command fails by throwing, or by setting `process.exitCode`. */
export async function runProgram(commands: readonly Command[]): Promise<void> {
  tolerateClosedOutput();
  const args = process.argv.slice(2);
  // Not a flag of the program, which would take `--version` away from every command.
  if (args.length === 1 && (args[0] === "--version" || args[0] === "-V")) return console.log(manifest.version);

  const program = addGlobalFlags(new Command(programName()).description(manifest.description));
  for (const command of commands) program.addCommand(command);
  program.hook("preAction", (_, command) => refuseUnsupportedFlags(command));
  for (const command of commandsUnder(program)) {
    command.configureHelp(HELP).configureOutput({ outputError: (text, write) => write(safeText(text)) });
    const more =
      command === program
        ? `For a command's flags, see "${program.name()} COMMAND --help".`
        : `For the global flags, see "${program.name()} --help".`;
    command.addHelpText("after", `\n${more}`);
  }

  try {
    if (args[0] === "__complete") await answerTab(program, args.slice(1));
    else await program.parseAsync(normalizeArguments(program, args), { from: "user" });
  } catch (error) {
    printFailure(describeError(error));
  }
}

/** Not a command, since the words are an unfinished command line that commander would refuse. */
async function answerTab(program: Command, words: readonly string[]): Promise<void> {
  const { complete } = await import("./completion/complete.ts");
  process.stdout.write(`${(await complete(program, words)).join("\n")}\n`);
}
