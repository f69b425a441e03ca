import { statesOf } from "../../core/choice.ts";
import { store } from "../../state/store.ts";

/** What the steps on show have printed, as PrintIR does. */
export function PrintedOutput() {
  const result = store.result.value;
  if (!result) return null;
  const { before, after } = statesOf(result);
  const text = result.steps
    .slice(before, after)
    .map((step) => step.printed)
    .join("");
  if (text === "") return null;
  const isWhole = result.choice === "all";
  return (
    <details class="drawer printed" open={!isWhole}>
      <summary>Printed by {isWhole ? "the run" : "this step"}</summary>
      <textarea aria-label="Printed output" readOnly wrap="off" value={text} />
    </details>
  );
}
