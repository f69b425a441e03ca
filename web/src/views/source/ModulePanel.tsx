import { computed } from "@preact/signals";
import { ChevronDown, ChevronRight, Pencil } from "lucide-preact";
import { makeInput, openFiles } from "../../dump/open.ts";
import { isSourceOpen, toggleSource } from "../../state/layout.ts";
import { store } from "../../state/store.ts";
import { OpenFileButton } from "../OpenFileButton.tsx";
import { counted } from "../wording.ts";
import { CompareMenu } from "./CompareMenu.tsx";
import { ModuleSelect } from "./ModuleSelect.tsx";
import { Problems } from "./Problems.tsx";
import { SourceEditor } from "./SourceEditor.tsx";

const open = (...files: File[]) => openFiles(files);

const firstFile = computed(() => store.input.value.dump?.[0]?.name);

const caption = computed(() => {
  if (firstFile.value) return firstFile.value;
  if (isSourceOpen.value) return "Paste yours here";
  return counted(store.input.value.module.trimEnd().split("\n").length, "line");
});

export function ModulePanel() {
  const isOpen = isSourceOpen.value;
  return (
    <section class="panel" aria-label="Module">
      <header class="bar">
        <button type="button" class="disclosure" aria-expanded={isOpen} onClick={toggleSource}>
          {isOpen ? <ChevronDown size={14} /> : <ChevronRight size={14} />}
          <h2>Module</h2>
          <span class="caption">{caption}</span>
        </button>
        <OpenFileButton label="Open file" class="text-button" takes="files" onOpen={open} />
        <CompareMenu />
      </header>
      <div class="panel-body" hidden={!isOpen}>
        <ModuleSelect />
        {firstFile.value && (
          <p class="offer">
            <span>A dump is as TVM wrote it.</span>
            <button type="button" class="text-button accent" onClick={() => makeInput(0)}>
              <Pencil size={14} />
              Edit a copy
            </button>
          </p>
        )}
        <SourceEditor
          source="module"
          label="Module source"
          hint="Paste, type or drop TVMScript, a whole script, a notebook, or Relay"
        />
        <Problems source="module" />
      </div>
    </section>
  );
}
