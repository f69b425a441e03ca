import { store } from "../state/store.ts";

/** What PrintIR printed in the steps on show. */
export function PrintedOutput() {
  const result = store.result.value;
  if (!result) return null;
  const { steps, choice } = result;
  const shown = steps.filter((_, index) => choice === "all" || choice === index);
  const text = shown.map((step) => step.printed).join("");
  if (text === "") return null;
  return (
    <details class="printed" open={choice !== "all"}>
      <summary>Printed by {choice === "all" ? "the run" : "this step"}</summary>
      <textarea aria-label="Printed output" readOnly wrap="off" value={text} />
    </details>
  );
}
