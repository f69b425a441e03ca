import { useId, useState } from "preact/hooks";
import type { PassArgument } from "../../../wasm/src/types.ts";
import { argumentValue, type Call, startingCall } from "../pipeline/call.ts";
import { type FieldFormat, formatFor } from "../pipeline/fields.ts";
import { store } from "../state/store.ts";

interface Props {
  call: Call;
  argument: PassArgument;
  onChange: (code: string) => void;
}

/** What is being typed. It reaches the pipeline only while it is a value. */
interface Draft {
  typed: string;
  format: FieldFormat;
  isValid: boolean;
}

export function ArgumentField({ call, argument, onChange }: Props) {
  const id = useId();
  const [draft, setDraft] = useState<Draft | null>(null);
  const code = argumentValue(call, argument);
  const format = draft?.format ?? formatFor(argument.type, code);
  const shown = code === null || code === argument.default ? "" : (format.show(code) ?? "");
  const isInvalid = draft?.isValid === false;

  const type = (typed: string) => {
    const value = typed === "" ? (argument.default ?? format.read(typed)) : format.read(typed);
    setDraft({ typed, format, isValid: value !== null });
    if (value !== null) onChange(value);
  };

  return (
    <div class="argument">
      <label for={id}>{argument.name}</label>
      {argument.type === "bool" ? (
        <input
          id={id}
          type="checkbox"
          aria-describedby={`${id}-help`}
          checked={code === "True"}
          onChange={({ currentTarget }) => onChange(currentTarget.checked ? "True" : "False")}
        />
      ) : (
        <input
          id={id}
          type="text"
          list={`${id}-choices`}
          autocomplete="off"
          spellcheck={false}
          aria-describedby={`${id}-help`}
          aria-invalid={isInvalid}
          placeholder={argument.default ?? ""}
          value={draft?.typed ?? shown}
          onInput={({ currentTarget }) => type(currentTarget.value)}
          onBlur={() => isInvalid || setDraft(null)}
        />
      )}
      {argument.type === "pass" && (
        <datalist id={`${id}-choices`}>
          {store.passes.value.map((pass) => (
            <option key={pass.name} value={startingCall(pass)} />
          ))}
        </datalist>
      )}
      <small id={`${id}-help`} class={isInvalid ? "invalid" : undefined}>
        {isInvalid ? `Not applied: this takes ${format.expects}.` : argument.summary}
      </small>
    </div>
  );
}
