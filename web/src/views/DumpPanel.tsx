import { FileInput, X } from "lucide-preact";
import type { DumpFile } from "../../../wasm/src/link/workspace.ts";
import { dumpTexts } from "../dump/files.ts";
import { chosenStep } from "../state/steps.ts";
import { editWithUndo, store } from "../state/store.ts";
import { currentWorkspace } from "../work/current.ts";
import { openWorkspace } from "../work/history.ts";
import { IconButton } from "./IconButton.tsx";

/** In a new history entry, so that Back returns to the dump. */
function makeInput(dump: DumpFile[], index: number) {
  const { release, module: first } = currentWorkspace();
  const module = index === 0 ? first : (dumpTexts(dump)[index] as string);
  openWorkspace({ module, passes: "", view: {}, release }, `${dump[index]?.name} is the input.`);
}

/** Stands in the place of the passes, which TVM has run already. */
export function DumpPanel({ dump }: { dump: DumpFile[] }) {
  return (
    <section class="panel" aria-label="Dump">
      <header class="bar">
        <h2>Dump</h2>
        <span class="caption">What TVM wrote after each pass. Any file can become the input</span>
        <IconButton
          icon={X}
          label="Close the dump"
          onClick={() => editWithUndo({ dump: undefined }, "Closed the dump.")}
        />
      </header>
      <ol class="pass-list dump-list" aria-label="Files">
        {dump.map(({ name, text }, index) => (
          <li key={index} class="pass-item">
            <button
              type="button"
              aria-current={chosenStep.value === index - 1}
              onClick={() => {
                store.choice.value = index === 0 ? "all" : index - 1;
              }}
            >
              <code>{name}</code>
            </button>
            <span class="caption">{text === undefined && "unchanged"}</span>
            <IconButton
              icon={FileInput}
              label={`Use ${name} as the input`}
              onClick={() => makeInput(dump, index)}
            />
          </li>
        ))}
      </ol>
    </section>
  );
}
