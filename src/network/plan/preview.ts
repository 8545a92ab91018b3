import type { CapturedStates } from "../api/enactment.ts";
import type { StateDocument } from "../api/fields.ts";
import type { PolicySpec } from "../api/policy.ts";
import { refusal, StateError } from "../api/state/errors.ts";
import { parseState } from "../api/state/parse.ts";
import type { NetworkState } from "../api/state/schema.ts";
import { withTrunkDefault } from "../api/state/trunk-default.ts";
import { type Captured, describeFaults, renderPolicy } from "./capture.ts";
import { RENDERING_FAILED } from "./conditions.ts";
import { formatChange } from "./state/changes.ts";
import { planState } from "./state/plan.ts";

/** What a policy would do to one node: its changes, one a line and none for a no-op, or why the node would refuse it. */
export type Preview = {
  readonly changes: readonly string[];
  readonly error?: string;
  /** Once it could be rendered. The document has the defaults added. */
  readonly rendered?: { readonly document: StateDocument; readonly captured: Captured };
  /** Once it has also been understood. */
  readonly state?: NetworkState;
};

/** The agent judges a policy with this, so a preview from a NodeNetworkState differs only by what that leaves out. */
export function previewPolicy(spec: PolicySpec | undefined, live: StateDocument, stored: CapturedStates = {}): Preview {
  const kept = Object.entries(stored).flatMap(([name, { state }]) => (state ? [[name, state] as const] : []));
  const rendering = renderPolicy(spec, live, Object.fromEntries(kept));
  if (rendering.faults) return { changes: [], error: RENDERING_FAILED + describeFaults(rendering.faults) };
  const document = withTrunkDefault(rendering.desiredState);
  return { ...previewState(document, live), rendered: { document, captured: rendering.captured } };
}

export function previewState(document: StateDocument, live: StateDocument): Preview {
  try {
    const state = parseState(document);
    const { faults, changes } = planState(state, live);
    return faults.length > 0
      ? { state, changes: [], error: refusal(faults).message }
      : { state, changes: changes.map(formatChange) };
  } catch (error) {
    if (!(error instanceof StateError)) throw error;
    return { changes: [], error: error.message };
  }
}
