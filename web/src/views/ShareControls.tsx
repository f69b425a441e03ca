import { History, Link, Share2 } from "lucide-preact";
import { copyLink, saveWorkspace } from "../share/link.ts";
import { LaterPart } from "../state/later.ts";
import { DraftList } from "./DraftList.tsx";
import { Dropdown, DropdownChoices } from "./Dropdown.tsx";

const sharing = new LaterPart(() => import("../share/actions.ts"));

function ShareChoices({ close }: { close: () => void }) {
  const share = sharing.needed;
  if (!share) return null;
  const choices = [
    ["Copy as Markdown", "Link, pipeline and diff, for an issue", share.copyMarkdown],
    ["Copy as Python", "The same run on Apache TVM", share.copyPython],
    ["Copy as command", "The same run with relax-opt", share.copyCommand],
    ["Save workspace", "A file, for work too long for a link", saveWorkspace],
    ["Save as HTML", "The playground and this work in one file", share.saveHtml],
  ] as const;
  return <DropdownChoices choices={choices} close={close} />;
}

export function ShareControls() {
  return (
    <div class="share-controls">
      <Dropdown icon={History} label="Drafts">
        {(close) => <DraftList onChoose={close} />}
      </Dropdown>
      <Dropdown icon={Share2} label="Share">
        {(close) => <ShareChoices close={close} />}
      </Dropdown>
      <button type="button" class="text-button accent" aria-label="Copy link" onClick={copyLink}>
        <Link size={15} />
        <span>Copy link</span>
      </button>
    </div>
  );
}
