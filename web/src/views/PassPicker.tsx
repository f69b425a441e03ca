import { Plus } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { PassInfo } from "../../../wasm/src/types.ts";
import { startingCall } from "../pipeline/call.ts";
import { added, readPipeline } from "../pipeline/entries.ts";
import { searchPasses } from "../pipeline/search.ts";
import { passesThatRun } from "../state/script.ts";
import { editPipeline, store } from "../state/store.ts";
import { optionId, PassOptions } from "./PassOptions.tsx";

export function PassPicker() {
  const [query, setQuery] = useState("");
  const [isOpen, setOpen] = useState(false);
  const [position, setPosition] = useState(0);
  const pipeline = store.pipeline.value;
  const groups = searchPasses(store.fittingPasses.value, query);
  const matches = groups.flatMap((group) => group.passes);
  const active = isOpen ? matches[position] : undefined;

  useLayoutEffect(() => {
    if (active) document.getElementById(optionId(active))?.scrollIntoView({ block: "nearest" });
  }, [active]);

  const search = (text: string, opens: boolean) => {
    setQuery(text);
    setPosition(0);
    setOpen(opens);
  };

  const pick = (pass: PassInfo) => {
    // Where the script's own passes run, the new one follows them.
    const running = readPipeline(passesThatRun.value, store.passes.value) ?? pipeline;
    if (running) editPipeline(added(running, startingCall(pass)));
    search("", false);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step) {
      event.preventDefault();
      if (isOpen) setPosition((position + step + matches.length) % matches.length || 0);
      setOpen(true);
    }
    if (event.key === "Enter" && active) pick(active);
    if (event.key === "Escape") search("", false);
  };

  return (
    <div class="picker">
      <Plus size={15} />
      <input
        type="text"
        role="combobox"
        aria-label="Add a pass"
        aria-autocomplete="list"
        aria-expanded={isOpen}
        aria-controls="pass-options"
        aria-activedescendant={active && optionId(active)}
        placeholder="Add a pass…"
        autocomplete="off"
        spellcheck={false}
        disabled={!pipeline || !store.catalogue.value}
        value={query}
        onInput={({ currentTarget }) => search(currentTarget.value, true)}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      {isOpen && <PassOptions groups={groups} active={active} onPick={pick} />}
    </div>
  );
}
