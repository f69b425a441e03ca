import { Pencil } from "lucide-preact";
import { scriptPasses } from "../state/script.ts";
import { edit, editWithUndo, store } from "../state/store.ts";

/** In place of the empty list, while the script's own passes run. */
export function ScriptPasses() {
  const passes = scriptPasses.value;
  return (
    <div class="script-passes">
      <p class="offer">
        <span>Taken from the script</span>
        <button type="button" class="text-button accent" onClick={() => edit({ passes })}>
          <Pencil size={14} />
          Edit these passes
        </button>
      </p>
      <textarea aria-label="The script's passes" readOnly value={passes.trimEnd()} />
      {passes.includes('get_pipeline("default_build")') && (
        <p class="offer">
          <span>The build is shown as its passes, and stops before code generation.</span>
        </p>
      )}
    </div>
  );
}

/** Shown while another pipeline keeps the script's own from running. */
export function ScriptPassesOffer() {
  const passes = store.input.value.passes.trim();
  if (["", passes].includes(scriptPasses.value.trim()) || passes === "") return null;
  const take = () => editWithUndo({ passes: "" }, "Replaced the pipeline with the script's.");
  return (
    <p class="offer" role="status">
      <span>The script has passes of its own.</span>
      <button type="button" class="text-button accent" onClick={take}>
        Run the script's passes
      </button>
    </p>
  );
}
