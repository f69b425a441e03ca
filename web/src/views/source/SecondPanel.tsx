import { X } from "lucide-preact";
import { editKeepingDraft } from "../../work/discarding.ts";
import { IconButton } from "../IconButton.tsx";
import { ModuleSelect } from "./ModuleSelect.tsx";
import { Problems } from "./Problems.tsx";
import { SourceEditor } from "./SourceEditor.tsx";

const WORDS = {
  secondModule: {
    title: "Second module",
    caption: "Goes through the same passes",
    label: "Source of the second",
    hint: "@I.ir_module class Module: …",
  },
  secondPasses: {
    title: "Second pipeline",
    caption: "Runs on the same module",
    label: "Text of the second",
    hint: "LegalizeOps()",
  },
};

/** What the second run of a comparison has in place of the first's module or pipeline. */
export function SecondPanel({ source, isOpen }: { source: keyof typeof WORDS; isOpen: boolean }) {
  const { title, caption, label, hint } = WORDS[source];
  const close = () =>
    editKeepingDraft({ [source]: undefined }, `Removed the ${title.toLowerCase()}.`);
  return (
    <section class="panel second" aria-label={title} hidden={!isOpen && source === "secondPasses"}>
      <header class="bar">
        <h2>{title}</h2>
        <span class="caption">{caption}</span>
        <IconButton icon={X} label="Stop comparing" isFinal onClick={close} />
      </header>
      <div class="panel-body" hidden={!isOpen}>
        {source === "secondModule" && <ModuleSelect isSecond />}
        <SourceEditor source={source} label={label} hint={hint} />
        <Problems source={source} />
      </div>
    </section>
  );
}
