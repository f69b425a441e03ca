import { Funnel, ListTree, X } from "lucide-preact";
import { useState } from "preact/hooks";
import type { FunctionChange } from "../../diff/functions.ts";
import { store } from "../../state/store.ts";
import { Dropdown } from "../Dropdown.tsx";
import { IconButton } from "../IconButton.tsx";
import { counted } from "../wording.ts";
import { panes } from "./panes.ts";

const SIGNS = { same: "", changed: "±", added: "+", removed: "−" };
/** A longer list gets a search field, and no list is drawn past its end. */
const [SHORT_LIST, MOST_LISTED] = [12, 300];

function showOnly(name: string) {
  store.onlyFunction.value = name;
}

export function OutlineMenu() {
  const only = store.onlyFunction.value;
  return (
    <>
      <Dropdown
        icon={only === "" ? ListTree : Funnel}
        label="Outline"
        text={only === "" ? "Outline" : `Only ${only}`}
        isAccented={only !== ""}
      >
        {(close) => <Outline close={close} />}
      </Dropdown>
      {only !== "" && (
        <IconButton icon={X} label="Show all functions" onClick={() => showOnly("")} />
      )}
    </>
  );
}

function Outline({ close }: { close: () => void }) {
  const [query, setQuery] = useState("");
  const only = store.onlyFunction.value;
  const isText = store.resultView.value === "text";
  const all = (store.result.value?.comparison.functions ?? []).filter(
    ({ isPrimFunc }) => isText || !isPrimFunc,
  );
  const found = all.filter(({ name }) => name.toLowerCase().includes(query.trim().toLowerCase()));
  const changed = all.filter(({ status }) => status !== "same").length;

  const item = ({ name, status, isPrimFunc }: FunctionChange) => (
    <li key={name} class={status}>
      <button
        type="button"
        class="dropdown-choice"
        aria-label={`${name}${isPrimFunc ? " PrimFunc" : ""}, ${status === "same" ? "unchanged" : status}`}
        title={name}
        onClick={() => {
          close();
          if (isText && only === "") panes.value?.showFunction(name);
          else showOnly(name);
        }}
      >
        <span class="sign">{SIGNS[status]}</span>
        <code>{name}</code> {isPrimFunc && <small>PrimFunc</small>}
      </button>
      <IconButton
        icon={Funnel}
        label={`Show only ${name}`}
        pressed={name === only}
        onClick={() => {
          close();
          showOnly(name === only ? "" : name);
        }}
      />
    </li>
  );

  return (
    <div class="outline">
      <p>
        {counted(all.length, "function")}, {changed === 0 ? "none" : changed} changed
      </p>
      {all.length > SHORT_LIST && (
        <input
          type="search"
          class="filter-field"
          aria-label="Functions to list"
          placeholder="Part of a name"
          spellcheck={false}
          value={query}
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        />
      )}
      <ul aria-label="Functions">{found.slice(0, MOST_LISTED).map(item)}</ul>
      {found.length > MOST_LISTED && <p>Search to find the other {found.length - MOST_LISTED}.</p>}
    </div>
  );
}
