import { openFiles } from "../dump/open.ts";
import { store } from "../state/store.ts";
import { CompareMenu } from "./CompareMenu.tsx";
import { ModuleSelect } from "./ModuleSelect.tsx";
import { OpenFileButton } from "./OpenFileButton.tsx";
import { Problems } from "./Problems.tsx";
import { SourceEditor } from "./SourceEditor.tsx";

const open = (...files: File[]) => openFiles(files);

export function ModulePanel() {
  const firstFile = store.input.value.dump?.[0]?.name;
  return (
    <section class="panel" aria-label="Module">
      <header class="bar">
        <h2>Module</h2>
        <ModuleSelect />
        <span class="caption">{firstFile ?? "Paste, type or drop TVMScript or Relay"}</span>
        <OpenFileButton label="Open file" class="text-button" takes="files" onOpen={open} />
        <CompareMenu />
      </header>
      <SourceEditor source="module" label="Module source" hint="@I.ir_module class Module: …" />
      <Problems source="module" />
    </section>
  );
}
