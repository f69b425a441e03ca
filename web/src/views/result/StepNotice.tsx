import { isComparison } from "../../core/session.ts";
import { soleStep } from "../../state/lineage.ts";
import { store } from "../../state/store.ts";
import { StatusIcon } from "../rail/StatusIcon.tsx";

/** Why the chosen step has no change to show. */
export function StepNotice() {
  const [result, step] = [store.result.value, soleStep.value];
  if (!result || !step || step.status === "changed" || isComparison(result.input)) return null;
  const failed = result.steps.find(({ status }) => status === "failed");
  const isUnreached = step.status === "skipped" && step.diagnostics.length === 0;
  const message = isUnreached
    ? `${step.name} did not run, since ${failed?.name} failed before it.`
    : step.diagnostics.at(-1)?.message;
  if (!message) return null;
  return (
    <p class={`step-notice ${step.status}`}>
      <StatusIcon status={step.status} />
      {message}
    </p>
  );
}
