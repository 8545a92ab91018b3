import { execFile } from "node:child_process";

export type RunOptions = {
  readonly input?: string;
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly signal?: AbortSignal;
};

/** Splits a template at its own white space. A value is never split, whatever it holds. */
export function words(texts: TemplateStringsArray, ...values: readonly (string | number)[]): string[] {
  let next = 0;
  const split = texts.join("\0").trim().split(/\s+/);
  return split.map((word) => word.replaceAll("\0", () => String(values[next++])));
}

/** What a program prints on standard output. Throws, with the end of its complaint, unless it succeeds. */
export function run(
  [program = "", ...args]: readonly string[],
  { input, env, ...options }: RunOptions = {},
): Promise<string> {
  return new Promise((resolve, reject) => {
    const settings = { ...options, env: { ...process.env, LC_ALL: "C", ...env }, maxBuffer: 2 ** 26 };
    const child = execFile(program, args, settings, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (error.code === "ENOENT") reject(new Error(`${program} is not installed`));
      else reject(new Error(`${program} failed: ${(stderr || stdout || error.message).trim().slice(-1000)}`));
    });
    // A program that does not read its input closes the pipe.
    child.stdin?.on("error", () => {}).end(input);
  });
}
