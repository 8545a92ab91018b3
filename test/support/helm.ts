import { parseAllDocuments } from "yaml";
import { installedFile } from "../../src/system/installed-file.ts";
import { findHelm } from "../../src/sandbox/programs.ts";
import { launch, run } from "./cli.ts";

export const CHART = installedFile("charts/slipway");
export const REPOSITORY = "registry.example.com:5000/slipway";

const helmCommand = async (args: string[]) => [await findHelm(), "--namespace=skyhook", ...args];

/** The real Helm. It knows no cluster unless an argument names a kubeconfig. */
export const helm = async (...args: string[]) => run(await helmCommand(args));

export const chartWith = (...values: string[]) => [
  CHART,
  `--set=images.repository=${REPOSITORY}`,
  ...values.map((value) => `--set=${value}`),
];

/** The objects that a program printed. Throws if it failed. */
export function objectsOf({ code, stdout, stderr }) {
  if (code !== 0) throw new Error(stderr);
  return parseAllDocuments(stdout, { version: "1.1" }).flatMap((document) => document.toJS() ?? []);
}

/** Works outside a test too. */
export const render = (...values: string[]) => renderWith([], values);

export const renderWith = async (flags: string[], values: string[]) =>
  objectsOf(await launch(await helmCommand(["template", ...flags, ...chartWith(...values)])).ended);
