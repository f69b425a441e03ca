// What the page can offer, by an error's code, to get a run going again.

import type { Message } from "../core/session.ts";
import { identified, writePipeline } from "../pipeline/entries.ts";
import { withoutPass } from "../pipeline/unsupported.ts";
import { passesThatRun } from "./script.ts";
import { starterPasses } from "./starter.ts";
import { editWithUndo, store, tell } from "./store.ts";
import { askCore } from "./worker.ts";

async function leaveOut(name: string, source: "passes" | "secondPasses") {
  const input = store.input.value;
  const written = source === "passes" ? passesThatRun.value : (input[source] ?? "");
  const { listing } = (await askCore((core) => core.listPipeline(written))) ?? {};
  if (input !== store.input.value) return;
  const rest = listing && withoutPass(identified(listing), name);
  if (rest) editWithUndo({ [source]: writePipeline(rest) }, `Left out ${name}.`);
  else tell(`${name} is inside another expression. Take it out of the pipeline's text.`);
}

export function wayAround({ code, subject, source }: Message) {
  if (code === "other-language" && source === "passes") {
    const language = store.language.value;
    const label = `Use passes for ${language === "relay" ? "Relay" : "Relax"}`;
    return { label, take: () => editWithUndo(...starterPasses(language)) };
  }
  if (code !== "not-supported" || !subject) return null;
  const take = () => leaveOut(subject, source === "secondPasses" ? source : "passes");
  return { label: `Go on without ${subject}`, take };
}
