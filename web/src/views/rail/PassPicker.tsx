import { Plus } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { PassInfo } from "../../../../wasm/src/types.ts";
import { startingCall, writeCall } from "../../pipeline/call.ts";
import { added } from "../../pipeline/entries.ts";
import { argumentsFor } from "../../pipeline/query.ts";
import { searchPasses } from "../../pipeline/search.ts";
import { editableListing, editListing, editPasses } from "../../state/pipeline.ts";
import { passesThatRun, runsScriptPasses } from "../../state/script.ts";
import { store } from "../../state/store.ts";
import { Glyph } from "../Glyph.tsx";
import { optionId, PassOptions } from "./PassOptions.tsx";

/** Where a script's own passes run, the new one follows them. */
function add(pass: PassInfo, query: string) {
  const call = startingCall(pass, argumentsFor(pass, query));
  const head = pass.needsTarget ? 'with Target("cuda"):\n    ' : "";
  const isListed = editableListing.value && !runsScriptPasses.value;
  if (isListed && !head) editListing((own) => added(own, call));
  else editPasses(`${passesThatRun.value.trimEnd()}\n${head}${writeCall(call)}\n`.trimStart());
}

export function PassPicker() {
  const [query, setQuery] = useState("");
  const [isOpen, setOpen] = useState(false);
  const [position, setPosition] = useState(0);
  const field = useRef<HTMLInputElement>(null);
  const groups = isOpen ? searchPasses(store.fittingPasses.value, query) : [];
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
    add(pass, query);
    requestAnimationFrame(() => field.current?.closest(".rail-scroller")?.scrollTo(0, 2 ** 24));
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
      <Glyph icon={Plus} size={14} />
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
        autocapitalize="off"
        ref={field}
        disabled={!store.catalogue.value}
        value={query}
        onInput={({ currentTarget }) => search(currentTarget.value, true)}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      {isOpen && (
        <PassOptions
          anchor={field.current as Element}
          groups={groups}
          query={query}
          active={active}
          onPick={pick}
        />
      )}
    </div>
  );
}
