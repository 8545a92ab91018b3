import { z } from "zod";

export const text = (description: string) => z.string().optional().describe(description);
export const flag = (description: string) => z.boolean().optional().describe(description);

export const ATOMIC = { "x-kubernetes-map-type": "atomic" };

export const secretReferenceSchema = z
  .object({ name: text("The Secret's name."), namespace: text("Its namespace, which must be this object's own.") })
  .meta(ATOMIC);

export const AGE_COLUMN = { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" } as const;

/** Why something is not so yet. Messages hold nothing that changes often: each change is a write. */
export type Why = { readonly reason: string; readonly message: string };
