// The reducer's search, which goes on in a worker of its own while other views are looked at.

import { proxy } from "comlink";
import type { ReduceCondition, Reduction } from "../../../wasm/src/index.ts";
import { release, type Workspace } from "../../../wasm/src/link/workspace.ts";
import { readCheckOptions } from "../check/options.ts";
import { describeFailure, patientClient } from "./answer.ts";
import { type Keep, type Result, type Search, store } from "./store.ts";
import { defaultView, type View, writeView } from "./view.ts";

const { search } = store;

const client = patientClient();

/** What the user has chosen for this input, or else what is known to be wrong with it. */
export function whatToKeep({ input, steps }: Result): Keep {
  if (store.keep.value?.input === input) return store.keep.value.keep;
  if (store.differing.value === input) return "values";
  if (steps.some(({ status }) => status === "failed")) return "error";
  if (steps.some(({ isIllFormed }) => isIllFormed)) return "ill-formed";
  // Nothing is wrong, so there is no fault to keep.
  return store.keep.value?.keep ?? "text";
}

export async function startReducing(result: Result) {
  const original = result.input;
  const [kept, text] = [whatToKeep(result), store.textToKeep.value];
  const { seed, sizes, values } = store.view.value;
  const view: View =
    kept === "values" ? { ...defaultView, show: "check", seed, sizes, values } : defaultView;
  search.value = { status: "running", original, view };
  let current = search.value;
  // A worker's last messages may arrive after it was stopped, or another search was started.
  const update = (change: Partial<Search>) => {
    if (search.value === current && current.status === "running")
      search.value = current = { ...current, ...change };
  };

  const outcome = await client.submit(async (service) => {
    const condition: ReduceCondition =
      kept === "values"
        ? { keep: kept, check: readCheckOptions(view) }
        : kept === "text"
          ? { keep: kept, text }
          : { keep: kept };
    return service.reduce(
      original,
      condition,
      proxy((soFar) => update({ smallest: soFar ?? undefined })),
    );
  });
  if (outcome.kind === "done") update({ status: "done", smallest: outcome.value });
  else if (outcome.kind !== "outdated") {
    // The first test is of the original, so there is nothing to keep if the search ended there.
    const smallest = (current.smallest?.tests ?? 0) > 1 ? current.smallest : undefined;
    update({ status: "failed", problem: describeFailure(outcome), smallest });
  }
}

export function stopReducing() {
  client.stop();
  if (search.value) search.value = { ...search.value, status: "stopped" };
}

export const workspaceOf = ({ module, pipeline }: Reduction, view: View): Workspace => ({
  module,
  passes: pipeline,
  view: writeView(view),
  release,
});
