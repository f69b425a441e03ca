import { computed } from "@preact/signals";
import { Pencil } from "lucide-preact";
import { editPasses } from "../../state/pipeline.ts";
import { runsScriptPasses, scriptPasses } from "../../state/script.ts";
import { store } from "../../state/store.ts";

const isPassedOver = computed(() => {
  const own = scriptPasses.value.trim();
  return own !== "" && own !== store.input.value.passes.trim() && !store.input.value.dump;
});

/** Says that the steps are a script's own, or that another pipeline keeps those from running. */
export function ScriptOffer() {
  if (runsScriptPasses.value) {
    return (
      <p class="offer">
        <span>From the script</span>
        <button
          type="button"
          class="text-button accent"
          onClick={() => editPasses(scriptPasses.value)}
        >
          <Pencil size={14} />
          Edit these passes
        </button>
      </p>
    );
  }
  if (!isPassedOver.value) return null;
  const take = () => editPasses("", "Replaced the pipeline with the script's.");
  return (
    <p class="offer" role="status">
      <span>The script has passes of its own.</span>
      <button type="button" class="text-button accent" onClick={take}>
        Run the script's passes
      </button>
    </p>
  );
}
