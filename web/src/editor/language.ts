import { pythonLanguage } from "@codemirror/lang-python";
import type { Extension } from "@codemirror/state";
import type { ReadonlySignal } from "@preact/signals";
import type { Language } from "../../../wasm/src/types.ts";
import { following } from "./following.ts";
import { relayLanguage } from "./relay-language.ts";

const GRAMMARS = { relax: pythonLanguage, relay: relayLanguage };

/** Colours a module as the IR that the core last took it for. */
export function moduleLanguage(language: ReadonlySignal<Language>): Extension {
  return following(() => GRAMMARS[language.value]);
}
