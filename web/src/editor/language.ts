import { pythonLanguage } from "@codemirror/lang-python";
import { Compartment, type Extension } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";
import type { ReadonlySignal } from "@preact/signals";
import type { Language } from "../../../wasm/src/types.ts";
import { relayLanguage } from "./relay-language.ts";

const GRAMMARS = { relax: pythonLanguage, relay: relayLanguage };

/** Colours a module as the IR that the core last took it for. */
export function moduleLanguage(language: ReadonlySignal<Language>): Extension {
  const slot = new Compartment();
  const follower = ViewPlugin.define((view) => {
    const follow = () => {
      const grammar = GRAMMARS[language.peek()];
      const current = slot.get(view.state);
      if (current && current !== grammar) view.dispatch({ effects: slot.reconfigure(grammar) });
    };
    // A view takes no transaction while it is being made.
    return { destroy: language.subscribe(() => queueMicrotask(follow)) };
  });
  return [slot.of(GRAMMARS[language.peek()]), follower];
}
