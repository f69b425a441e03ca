import { Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { store } from "../state/store.ts";
import { type Draft, deleteDraft, listDrafts, writeDraft } from "../work/drafts.ts";
import { currentDraftId, openWorkspace } from "../work/history.ts";
import { IconButton } from "./IconButton.tsx";

const times = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function describe({ workspace: { module, passes } }: Draft): string {
  const functions = [...module.matchAll(/\bdef (\w+)/g)].map(([, name]) => name);
  const parts = [
    functions.at(-1),
    `${module.trimEnd().split("\n").length} lines`,
    passes.slice(0, 80),
  ];
  return parts.filter(Boolean).join(" · ");
}

export function DraftList({ onChoose }: { onChoose: () => void }) {
  const [drafts, setDrafts] = useState(listDrafts);

  function remove({ id, workspace }: Draft) {
    deleteDraft(id);
    setDrafts(listDrafts());
    store.notice.value = {
      message: "Deleted the draft.",
      undo() {
        if (writeDraft(id, workspace)) store.notice.value = null;
      },
    };
  }

  if (drafts.length === 0) return <p>What you edit is kept here, in this browser.</p>;
  return (
    <ul aria-label="Drafts">
      {drafts.map((draft) => {
        const isCurrent = draft.id === currentDraftId();
        return (
          <li key={draft.id}>
            <button
              type="button"
              class="dropdown-choice"
              onClick={() => {
                onChoose();
                if (!isCurrent) openWorkspace(draft.workspace, "Opened the draft.", draft.id);
              }}
            >
              {times.format(draft.savedAt)}
              {isCurrent && " (on screen)"} <small>{describe(draft)}</small>
            </button>
            <IconButton
              icon={Trash2}
              label="Delete this draft"
              unavailable={isCurrent}
              onClick={() => remove(draft)}
            />
          </li>
        );
      })}
    </ul>
  );
}
