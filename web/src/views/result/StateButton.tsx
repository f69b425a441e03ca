import { statesOf } from "../../core/choice.ts";
import { isComparison } from "../../core/session.ts";
import { choose } from "../../state/steps.ts";
import type { Result } from "../../state/store.ts";

/** Heads a table's row for one state, and chooses the step that made it. */
export function StateButton({ result, state }: { result: Result; state: number }) {
  if (isComparison(result.input)) return <th scope="row">{state === 0 ? "First" : "Second"}</th>;
  if (state === 0) return <th scope="row">{result.input.dump?.[0]?.name ?? "Input"}</th>;
  const { before, after } = statesOf(result);
  return (
    <th scope="row">
      <button
        type="button"
        aria-pressed={result.choice !== "all" && before < state && state <= after}
        onClick={() => choose(state - 1)}
      >
        <small>{state}</small> {result.steps[state - 1]?.name}
      </button>
    </th>
  );
}
