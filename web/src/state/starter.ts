// The pipeline of a first visit, which nobody has chosen, and so follows the module's language.

import type { Language } from "../../../wasm/src/types.ts";
import { example } from "./example.ts";

const STARTERS: Record<Language, { passes: string; name: string }> = {
  relax: { passes: example.passes, name: "Relax" },
  relay: { passes: "InferType()\n", name: "Relay" },
};

export const isStarter = (passes: string, language: Language) =>
  passes === STARTERS[language].passes;

/** As an edit, and what to say of it. */
export function starterPasses(language: Language) {
  const { passes, name } = STARTERS[language];
  return [{ passes }, `This module is ${name}, so the passes are now ${name}'s.`] as const;
}
