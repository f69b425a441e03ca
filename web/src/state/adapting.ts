// What follows from a new module once the core has read it: the passes that suit it, and the view.

import { sameInput } from "../core/service.ts";
import { isRewrite } from "../diff/rewrite.ts";
import { isAsStored } from "../work/current.ts";
import { example, OPENING_STEP } from "./example.ts";
import { isStarter, starterPasses } from "./starter.ts";
import { adoptChoice, choose } from "./steps.ts";
import { editFurther, type Report, type Result, store } from "./store.ts";

export const isEditOf = (earlier: Result, input: Result["input"]) =>
  earlier.input !== input && earlier.workNumber === store.workNumber.value;

/** Says whether it has changed the passes, so that another run follows. */
export function adaptPasses({ ok, language, input, script }: Report, earlier: Result | null) {
  const hidesScript = script.pipeline !== "" && input.passes.trim() !== "";
  if (hidesScript && store.pastedInput.value === input) {
    editFurther({ passes: "" }, "The script's own passes have replaced the pipeline.");
    return true;
  }
  const was = earlier?.language ?? "relax";
  if (!ok || language === was || !isStarter(input.passes, was) || isAsStored.value) return false;
  editFurther(...starterPasses(language));
  return true;
}

export function adaptView(earlier: Result, result: Result) {
  if (!isEditOf(earlier, result.input)) return;
  if (hasLeftOpening(earlier, result)) choose("all");
  else adoptChoice(earlier, result);
  if (hasLostFunction(earlier, result)) store.onlyFunction.value = "";
}

/** The opening step was chosen for the starter, and not for the module that takes its place. */
const hasLeftOpening = ({ input, choice }: Result, result: Result) =>
  choice === OPENING_STEP &&
  sameInput(input, example) &&
  isRewrite(input.module, result.input.module);

/** A filter outlasts steps in which its function does not exist, but not the module that had it. */
function hasLostFunction(earlier: Result, result: Result): boolean {
  const { only } = result.display;
  const has = ({ comparison }: Result) => comparison.functions.some(({ name }) => name === only);
  if (only === "") return false;
  return (has(earlier) && !has(result)) || isRewrite(earlier.input.module, result.input.module);
}
