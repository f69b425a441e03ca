import { FolderOpen } from "lucide-preact";
import { useRef } from "preact/hooks";
import { openModuleFile } from "../state/files.ts";
import { Problems } from "./Problems.tsx";
import { SourceEditor } from "./SourceEditor.tsx";

export function ModulePanel() {
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <section class="panel" aria-label="Module">
      <header class="bar">
        <h2>Module</h2>
        <span class="caption">Paste, type or drop TVMScript</span>
        <button type="button" class="text-button" onClick={() => chooser.current?.click()}>
          <FolderOpen size={15} />
          Open file
        </button>
        <input
          type="file"
          hidden
          ref={chooser}
          onChange={({ currentTarget }) => {
            const file = currentTarget.files?.[0];
            if (file) openModuleFile(file);
            // Otherwise choosing the same file again would not count as a change.
            currentTarget.value = "";
          }}
        />
      </header>
      <SourceEditor source="module" label="Module source" hint="@I.ir_module class Module: …" />
      <Problems source="module" />
    </section>
  );
}
