import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadManifests } from "./read.ts";

test("a folder is read with its subfolders, but as in kubectl not through a link to one", async () => {
  const folder = mkdtempSync(join(tmpdir(), "slipway-read-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "v2"));
  writeFileSync(join(folder, "v2/a.yaml"), "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n");
  symlinkSync("v2", join(folder, "current"));
  expect(await loadManifests([folder], { recursive: true })).toHaveLength(1);
});
