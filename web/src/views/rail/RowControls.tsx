import { Ellipsis, FileInput, ListX, SlidersHorizontal, X } from "lucide-preact";
import { makeInput } from "../../dump/open.ts";
import { laterLibrary } from "../../lessons/later.ts";
import { showPlace } from "../../state/layout.ts";
import { openLesson } from "../../state/lesson.ts";
import { editPasses, listed } from "../../state/pipeline.ts";
import { editedRow, type ShownRow, WHOLE_RUN_KEY } from "../../state/rail.ts";
import { store } from "../../state/store.ts";
import { type Choice, Dropdown, DropdownChoices } from "../Dropdown.tsx";
import { IconButton } from "../IconButton.tsx";
import { moveRow, removeRow, toggleArguments, toggleRow } from "./row-actions.ts";

function choicesFor(row: ShownRow, { own, index, siblings }: NonNullable<ShownRow["entry"]>) {
  const example = laterLibrary.value?.examples.get(row.title);
  const choices: (Choice | false | undefined)[] = [
    index > 0 && ["Move up", "Alt+↑, or drag it", () => moveRow(row, -1)],
    index + 1 < siblings.length && ["Move down", "Alt+↓, or drag it", () => moveRow(row, 1)],
    listed.value?.isRead && ["Show in the text", "", () => showPlace({ ...own, source: "passes" })],
    example && ["Open an example", "Your own work is kept", () => openLesson(example)],
  ];
  return choices.filter((choice): choice is Choice => Boolean(choice));
}

function controlsOf(row: ShownRow) {
  const { key, title, entry, chosen } = row;
  const { dump, passes } = store.input.value;
  if (dump) {
    const file = chosen && chosen.choice !== "all" ? chosen.choice + 1 : 0;
    const label = `Use ${dump[file]?.name} as the input`;
    return <IconButton icon={FileInput} label={label} onClick={() => makeInput(file)} />;
  }
  if (key === WHOLE_RUN_KEY && passes.trim() !== "") {
    const removeAll = () => editPasses("", "Removed all passes.");
    return <IconButton icon={ListX} label="Remove all passes" onClick={removeAll} />;
  }
  if (!entry) return null;
  const pass = store.passes.value.find(({ name }) => name === entry.own.call?.pass);
  return (
    <>
      <label class="icon-button" title={entry.own.isEnabled ? "Switch off" : "Switch on"}>
        <input
          type="checkbox"
          aria-label={`Run ${title}`}
          checked={entry.own.isEnabled}
          onChange={() => toggleRow(row)}
        />
      </label>
      {pass && pass.arguments.length > 0 && (
        <IconButton
          icon={SlidersHorizontal}
          label={`Arguments of ${title}`}
          expanded={editedRow.value === key}
          onClick={() => toggleArguments(row)}
        />
      )}
      <Dropdown icon={Ellipsis} label={`More for ${title}`} text={null}>
        {(close) => <DropdownChoices choices={choicesFor(row, entry)} close={close} />}
      </Dropdown>
      <IconButton icon={X} label={`Remove ${title}`} isFinal onClick={() => removeRow(row)} />
    </>
  );
}

export function RowControls({ row }: { row: ShownRow }) {
  const controls = controlsOf(row);
  return controls && <div class="row-controls">{controls}</div>;
}
