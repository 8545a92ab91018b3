import { type Command, Help, type HelpConfiguration } from "commander";

const NAME_WIDTH = "deployment-policy".length;

const internals = new WeakSet<Command>();

/** Declares that only pods run the command. It has help of its own, but no list or completion offers it. */
export function internal(command: Command): Command {
  internals.add(command);
  return command;
}

export const isInternal = (command: Command): boolean => internals.has(command);

export const HELP: HelpConfiguration = {
  // One command's long list of arguments would leave every description too little room to be wrapped.
  subcommandTerm: (command) => command.name(),
  minWidthToWrap: 20,
  visibleCommands: (command) => command.commands.filter((child) => !isInternal(child)),
  // Commands and flags are in separate lists, so the short names need not leave room for the long flags.
  formatItem(term, termWidth, description, helper) {
    return Help.prototype.formatItem.call(
      helper,
      term,
      term.startsWith("-") ? termWidth : Math.max(NAME_WIDTH, term.length),
      description,
      helper,
    );
  },
  // People come for the commands, and the connection flags alone fill a screen.
  formatHelp(command, helper) {
    const sections = Help.prototype.formatHelp.call(helper, command, helper).trimEnd().split("\n\n");
    const isFlags = (section: string) => /^.*\n {2}-/.test(section);
    return `${[...sections.filter((section) => !isFlags(section)), ...sections.filter(isFlags)].join("\n\n")}\n`;
  },
};
