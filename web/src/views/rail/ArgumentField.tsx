import { useId, useState } from "preact/hooks";
import type { PassArgument } from "../../../../wasm/src/types.ts";
import { startingCall, type Value, writeCall } from "../../pipeline/call.ts";
import { asPython, formatFor, python } from "../../pipeline/fields.ts";
import { store } from "../../state/store.ts";

export type Refusal = "no value" | "unchecked";

interface Props {
  argument: PassArgument;
  given: Value | undefined;
  /** Says why not, if it was not applied. One that `isPython` is as it was typed, and so is checked first. */
  onApply: (value: Value, isPython: boolean) => Promise<Refusal | null>;
}

/** What is typed reaches the pipeline with Enter, or when the field is left. */
export function ArgumentField({ argument, given, onApply }: Props) {
  const id = useId();
  const [draft, setDraft] = useState<{ typed: string; refusal?: Refusal } | null>(null);
  const format = formatFor(argument.type, given);
  const shown = !given || given.code === argument.default ? "" : (format.show(given) ?? "");

  async function apply() {
    if (!draft || draft.typed === shown) return setDraft(null);
    const { typed } = draft;
    const value =
      typed === "" && argument.default ? asPython(argument.default) : format.read(typed);
    const refusal = value === null ? "no value" : await onApply(value, format === python);
    setDraft((now) => (now !== draft ? now : refusal && { typed, refusal }));
  }

  const reasons = {
    "no value": `this takes ${format.expects}`,
    unchecked: "the compiler did not answer. Press Enter to try again",
  };

  return (
    <div class="argument">
      <label for={id}>{argument.name}</label>
      {argument.type === "bool" ? (
        <input
          id={id}
          type="checkbox"
          aria-describedby={`${id}-help`}
          checked={(given?.code ?? argument.default) === "True"}
          onChange={({ currentTarget }) =>
            onApply(asPython(currentTarget.checked ? "True" : "False"), false)
          }
        />
      ) : (
        <input
          id={id}
          type="text"
          list={`${id}-choices`}
          autocomplete="off"
          autocapitalize="off"
          enterkeyhint="done"
          spellcheck={false}
          aria-describedby={`${id}-help`}
          aria-invalid={draft?.refusal === "no value"}
          placeholder={argument.default ?? ""}
          value={draft?.typed ?? shown}
          onInput={({ currentTarget }) => setDraft({ typed: currentTarget.value })}
          // Going to another window, perhaps to look the rest up, does not leave the field.
          onBlur={() => document.hasFocus() && apply()}
          onKeyDown={({ key }) => {
            if (key === "Enter") apply();
            if (key === "Escape") setDraft(null);
          }}
        />
      )}
      {argument.type === "pass" && (
        <datalist id={`${id}-choices`}>
          {store.passes.value.map((pass) => (
            <option key={pass.name} value={writeCall(startingCall(pass))} />
          ))}
        </datalist>
      )}
      <small id={`${id}-help`} class={draft?.refusal ? "invalid" : undefined}>
        {draft?.refusal ? `Not applied: ${reasons[draft.refusal]}.` : argument.summary}
      </small>
    </div>
  );
}
