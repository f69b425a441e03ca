import { computed } from "@preact/signals";
import { Redo2, Search, Undo2, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isRailOpen } from "../../state/layout.ts";
import {
  canRedo,
  canUndo,
  listed,
  redoPipelineEdit,
  undoPipelineEdit,
} from "../../state/pipeline.ts";
import { railFilter } from "../../state/rail.ts";
import { store } from "../../state/store.ts";
import { editKeepingDraft } from "../../work/discarding.ts";
import { IconButton } from "../IconButton.tsx";
import { Problems } from "../source/Problems.tsx";
import { SourceEditor } from "../source/SourceEditor.tsx";
import { PassPicker } from "./PassPicker.tsx";
import { RailRows } from "./RailRows.tsx";
import { ScriptOffer } from "./ScriptOffer.tsx";

const listingError = computed(() => listed.value?.error?.message);

function onKeyDown(event: KeyboardEvent) {
  const isInText = (event.target as Element).closest(".cm-editor, input:not([type=checkbox])");
  const key = event.key.toLowerCase();
  if (isInText || !(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
  event.preventDefault();
  if (key === "y" || event.shiftKey) redoPipelineEdit();
  else undoPipelineEdit();
}

/** Both the pipeline and its steps. */
export function Rail() {
  const showsText = store.showsPassesText.value;
  const filter = showsText ? null : railFilter.value;
  return (
    <section
      class={`panel rail${showsText ? " as-text" : ""}`}
      aria-label={store.isDump.value ? "Dump" : "Passes"}
      hidden={!isRailOpen.value}
      onKeyDown={onKeyDown}
    >
      <header class="bar">
        <h2>{store.isDump.value ? "Dump" : "Passes"}</h2>
        <span class="caption" />
        {!store.isDump.value && (
          <>
            <IconButton
              icon={Undo2}
              label="Undo the last edit of the passes"
              unavailable={!canUndo.value}
              onClick={undoPipelineEdit}
            />
            {canRedo.value && (
              <IconButton icon={Redo2} label="Redo that edit" onClick={redoPipelineEdit} />
            )}
          </>
        )}
        {!showsText && (
          <IconButton
            icon={Search}
            label="Filter the steps"
            pressed={filter !== null}
            onClick={() => {
              railFilter.value = filter === null ? "" : null;
            }}
          />
        )}
        {store.isDump.value ? (
          <IconButton
            icon={X}
            label="Close the dump"
            onClick={() => editKeepingDraft({ dump: undefined }, "Closed the dump.")}
          />
        ) : (
          <FormSwitch showsText={showsText} />
        )}
      </header>
      {filter !== null && <FilterField text={filter} />}
      <ScriptOffer />
      <SourceEditor
        source="passes"
        label="Pipeline text"
        hint="LegalizeOps()"
        hidden={!showsText}
      />
      <div class="rail-scroller">
        <RailRows hidden={showsText} />
        {!store.isDump.value && <PassPicker />}
      </div>
      {/* In the list, a step that failed says so itself. */}
      {(showsText || !store.report.value?.failedPass) && <Problems source="passes" />}
    </section>
  );
}

function FormSwitch({ showsText }: { showsText: boolean }) {
  const choose = (form: "list" | "text") => () => {
    store.passesView.value = form;
  };
  return (
    <div class="segmented">
      <button
        type="button"
        aria-pressed={!showsText}
        disabled={listingError.value !== undefined}
        title={listingError.value && `This text cannot be listed: ${listingError.value}`}
        onClick={choose("list")}
      >
        List
      </button>
      <button type="button" aria-pressed={showsText} onClick={choose("text")}>
        Text
      </button>
    </div>
  );
}

function FilterField({ text }: { text: string }) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  return (
    <input
      type="search"
      class="filter-field"
      aria-label="Steps to list"
      placeholder="Part of a name"
      spellcheck={false}
      ref={field}
      value={text}
      onInput={({ currentTarget }) => {
        railFilter.value = currentTarget.value;
      }}
      onKeyDown={({ key }) => {
        if (key === "Escape") railFilter.value = null;
      }}
    />
  );
}
