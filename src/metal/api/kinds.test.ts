import { expect, test } from "vitest";
import { structure, undescribed } from "../../kube/api/crd.fixtures.ts";
import { customResourceDefinition } from "../../kube/api/custom-kind.ts";
import { METAL_KINDS } from "./kinds.ts";

// The snapshots hold Metal3's CRDs, and our additions to a host's status. Only ever add to them.
test.for(METAL_KINDS)("the structure of $kind stays as it is, and every field is described", async (kind) => {
  const definition = customResourceDefinition(kind);
  await expect(`${structure(definition).toSorted().join("\n")}\n`).toMatchFileSnapshot(
    `./snapshots/${kind.plural}.txt`,
  );
  expect(undescribed(definition.spec.versions[0].schema.openAPIV3Schema, "")).toEqual([
    ".apiVersion",
    ".kind",
    ".metadata",
  ]);
});
