// Hover help for operators and passes, from the core's catalogues.

import { hoverTooltip } from "@codemirror/view";
import { store } from "../state/store.ts";

interface Topic {
  name: string;
  signature: string;
  notes: string[];
}

const operatorTopics = (): Topic[] =>
  ((store.language.peek() === "relax" && store.catalogue.peek()?.operators) || []).map(
    ({ name, signature, summary }) => ({
      name: `R.${name}`,
      signature,
      notes: [summary],
    }),
  );

const passTopics = (): Topic[] =>
  store.fittingPasses.peek().map((pass) => ({
    name: pass.name,
    signature: `(${pass.arguments.map(({ name, default: value }) => (value === null ? name : `${name}=${value}`)).join(", ")})`,
    notes: [
      pass.summary,
      ...pass.arguments.map(({ name, summary }) => `${name}: ${summary}`),
      ...(pass.after.length > 0 ? [`Run it after ${pass.after.join(", ")}.`] : []),
    ],
  }));

/** `written` matches a name as it is typed; a pass's leaves out a prefix such as `transform.`. */
export const VOCABULARIES = {
  module: { topics: operatorTopics, written: /(?<![\w.])R\.[\w.]*/ },
  passes: { topics: passTopics, written: /\b[A-Z]\w*/ },
};

export function describe({ name, signature, notes }: Topic): HTMLElement {
  const element = (tag: string, textContent: string) =>
    Object.assign(document.createElement(tag), { textContent });
  const help = element("div", "");
  help.className = "help";
  help.append(element("code", name + signature), ...notes.map((note) => element("p", note)));
  return help;
}

export function hoverHelp(source: keyof typeof VOCABULARIES) {
  const { topics, written } = VOCABULARIES[source];
  return hoverTooltip(({ state }, position) => {
    const line = state.doc.lineAt(position);
    for (const { 0: name, index } of line.text.matchAll(new RegExp(written, "g"))) {
      const pos = line.from + index;
      if (position < pos || position > pos + name.length) continue;
      const topic = topics().find((candidate) => candidate.name === name);
      if (topic) return { pos, end: pos + name.length, create: () => ({ dom: describe(topic) }) };
    }
    return null;
  });
}
