import { FilePlus, Pencil, Trash2 } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { discard, open, rename, startNew } from "../work/draft-actions.ts";
import type { Summary } from "../work/drafts/draft.ts";
import { lastChange, listDrafts } from "../work/drafts/shelf.ts";
import { openDrafts, visit } from "../work/visit.ts";
import { IconButton } from "./IconButton.tsx";

const times = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const MAX_NAME_LENGTH = 80;

function NameField({ draft, onDone }: { draft: Summary; onDone: () => void }) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    const input = field.current as HTMLInputElement;
    input.value = draft.name;
    input.focus();
    input.select();
    // Whatever ends the editing keeps the name, the menu's closing too.
    return () => {
      const name = input.value.trim();
      if (name && name !== draft.name) rename(draft, name);
    };
  }, []);
  return (
    <input
      ref={field}
      aria-label="Name of the draft"
      maxLength={MAX_NAME_LENGTH}
      onBlur={onDone}
      onKeyDown={(event) => {
        if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
        event.preventDefault();
        if (event.key === "Escape") event.currentTarget.value = draft.name;
        event.currentTarget.closest("li")?.querySelector("button")?.focus();
        onDone();
      }}
    />
  );
}

function DraftRow({ draft, onChoose }: { draft: Summary; onChoose: () => void }) {
  const [isNaming, setNaming] = useState(false);
  const holder = openDrafts().find(({ id }) => id.value === draft.id);
  const isOnScreen = holder === visit.value.draft;
  return (
    <li aria-current={isOnScreen}>
      {isNaming ? (
        <NameField key="field" draft={draft} onDone={() => setNaming(false)} />
      ) : (
        <button
          key="choice"
          type="button"
          class="dropdown-choice"
          onClick={() => {
            onChoose();
            if (!isOnScreen) open(draft);
          }}
        >
          {draft.name}
          {isOnScreen && <em> (on screen)</em>}{" "}
          <small>{`${times.format(draft.savedAt)} · ${draft.about}`}</small>
        </button>
      )}
      <IconButton icon={Pencil} label="Rename this draft" onClick={() => setNaming(true)} />
      <IconButton
        icon={Trash2}
        label="Delete this draft"
        unavailable={holder !== undefined}
        isFinal
        onClick={() => discard(draft)}
      />
    </li>
  );
}

export function DraftList({ onChoose }: { onChoose: () => void }) {
  const [drafts, setDrafts] = useState<Summary[]>();
  useEffect(() => {
    let isLatest = true;
    listDrafts().then((listed) => isLatest && setDrafts(listed));
    return () => {
      isLatest = false;
    };
  }, [lastChange.value]);

  return (
    <div class="drafts">
      <header>
        <p>What you edit is kept here, in this browser.</p>
        <button
          type="button"
          class="text-button"
          onClick={() => {
            onChoose();
            startNew();
          }}
        >
          <FilePlus size={15} />
          New draft
        </button>
      </header>
      {drafts && drafts.length > 0 && (
        <ul aria-label="Drafts">
          {drafts.map((draft) => (
            <DraftRow key={draft.id} draft={draft} onChoose={onChoose} />
          ))}
        </ul>
      )}
    </div>
  );
}
