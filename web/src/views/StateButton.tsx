import { type Result, store } from "../state/store.ts";

/** Heads a table's row for one state, and chooses the step that made it. */
export function StateButton({ result, state }: { result: Result; state: number }) {
  if (state === 0) return <th scope="row">Input</th>;
  return (
    <th scope="row">
      <button
        type="button"
        aria-pressed={result.choice === state - 1}
        onClick={() => {
          store.choice.value = state - 1;
        }}
      >
        <small>{state}</small> {result.steps[state - 1]?.name}
      </button>
    </th>
  );
}
