import { ListX } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { runsScriptPasses } from "../state/script.ts";
import { editWithUndo, store } from "../state/store.ts";
import { IconButton } from "./IconButton.tsx";
import { PassList } from "./PassList.tsx";
import { PassPicker } from "./PassPicker.tsx";
import { Problems } from "./Problems.tsx";
import { ScriptPasses, ScriptPassesOffer } from "./ScriptPasses.tsx";
import { SourceEditor } from "./SourceEditor.tsx";

function choose(view: "list" | "text") {
  store.passesView.value = view;
}

export function PassesPanel() {
  const pipeline = store.pipeline.value;
  const showsList = pipeline !== null && store.passesView.value === "list";

  // Text that cannot be listed is shown as text, and stays so while it is being mended.
  useLayoutEffect(() => {
    if (!pipeline) choose("text");
  }, [pipeline]);

  return (
    <section class="panel passes" aria-label="Passes">
      <header class="bar">
        <h2>Passes</h2>
        <span class="caption">{pipeline ? "Run in order" : "Mend the syntax to use the list"}</span>
        <IconButton
          icon={ListX}
          label="Remove all passes"
          unavailable={store.input.value.passes === ""}
          onClick={() => editWithUndo({ passes: "" }, "Removed all passes.")}
        />
        <div class="segmented">
          <button
            type="button"
            aria-pressed={showsList}
            disabled={!pipeline}
            onClick={() => choose("list")}
          >
            List
          </button>
          <button type="button" aria-pressed={!showsList} onClick={() => choose("text")}>
            Text
          </button>
        </div>
      </header>
      <ScriptPassesOffer />
      {runsScriptPasses.value ? <ScriptPasses /> : showsList && <PassList pipeline={pipeline} />}
      <SourceEditor source="passes" label="Pipeline text" hint="LegalizeOps()" hidden={showsList} />
      <Problems source="passes" />
      <PassPicker />
    </section>
  );
}
