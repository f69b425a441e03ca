import { openModuleFile } from "../state/files.ts";
import { OpenFileButton } from "./OpenFileButton.tsx";
import { Problems } from "./Problems.tsx";
import { SourceEditor } from "./SourceEditor.tsx";

export function ModulePanel() {
  return (
    <section class="panel" aria-label="Module">
      <header class="bar">
        <h2>Module</h2>
        <span class="caption">Paste, type or drop TVMScript or Relay</span>
        <OpenFileButton label="Open file" class="text-button" onOpen={openModuleFile} />
      </header>
      <SourceEditor source="module" label="Module source" hint="@I.ir_module class Module: …" />
      <Problems source="module" />
    </section>
  );
}
