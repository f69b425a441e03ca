// The pipeline of a first visit, which nobody has chosen, and so follows the module's language.

import type { Language } from "../../../wasm/src/types.ts";
import { example } from "./example.ts";
import { editWithUndo } from "./store.ts";

const STARTERS: Record<Language, { passes: string; name: string }> = {
  relax: { passes: example.passes, name: "Relax" },
  relay: { passes: "InferType()\n", name: "Relay" },
};

export const isStarter = (passes: string, language: Language) =>
  passes === STARTERS[language].passes;

export function takeStarterPasses(language: Language) {
  const { passes, name } = STARTERS[language];
  editWithUndo({ passes }, `This module is ${name}, so the passes are now ${name}'s.`);
}
