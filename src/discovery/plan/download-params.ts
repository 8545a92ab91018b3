import { z } from "zod";
import { readJson } from "../../kube/api/json-annotation.ts";

export type DownloadParams = { headers: Record<string, string>; query_params: Record<string, string> };

const SCHEMAS = {
  headers: z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string().regex(/^[\t -~]*$/)),
  query_params: z.record(z.string(), z.string()),
};

/** Reads the keys of the Secret that `OSImageAdditionalParamsRef` names. What it throws quotes no value. */
export function parseDownloadParams(files: Readonly<Record<string, string>>): DownloadParams {
  const stray = Object.keys(files).find((key) => !Object.hasOwn(SCHEMAS, key));
  if (stray) throw new Error(`it has the key ${stray}, and may have only headers and query_params`);
  const read = (key: keyof DownloadParams) => {
    const { value } = readJson(files[key] ?? "{}", SCHEMAS[key]);
    if (!value) throw new Error(`its key ${key} must be a JSON object of names and one-line strings`);
    return value;
  };
  return { headers: read("headers"), query_params: read("query_params") };
}
