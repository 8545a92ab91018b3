import { type Fault, type FieldPath, formatFault } from "../../kube/api/faults.ts";

export type Fields = Record<string, unknown>;

/** One object of a file, as kubectl would send it, and the way back from its fields to the text. */
export type Manifest = {
  readonly file: string;
  readonly object: Fields & { apiVersion: string; kind: string };
  /** The line of a field or, if it is absent, of the nearest field around it. */
  lineOf(path: FieldPath): number;
  /** A scalar as it was typed: `1.10`, where the object holds 1.1. */
  typedAt(path: FieldPath): string | undefined;
};

export type FileFault = Fault & { readonly file: string; readonly line?: number };

/** What was readable, and what was not. */
export type Reading = { manifests: Manifest[]; faults: FileFault[]; warnings: FileFault[] };

export const formatPlace = ({ file, line }: FileFault): string => (line === undefined ? file : `${file}:${line}`);

export const formatFileFault = (fault: FileFault): string => `${formatPlace(fault)}: ${formatFault(fault)}`;
