import type { ListedCall, PassArgument } from "../../../../wasm/src/index.ts";
import { givenValue, type Value, withArgument, writeCall } from "../../pipeline/call.ts";
import { allEntries, type Entry, withCall } from "../../pipeline/entries.ts";
import { editListing } from "../../state/pipeline.ts";
import { store } from "../../state/store.ts";
import { askUntilAnswered } from "../../state/worker.ts";
import { ArgumentField, type Refusal } from "./ArgumentField.tsx";

/** It may be applied if the core reads it back with the arguments that it was written from. */
async function check(call: ListedCall): Promise<Refusal | null> {
  const outcome = await askUntilAnswered((core) => core.listPipeline(writeCall(call)));
  if (outcome.kind !== "done") return "unchecked";
  const [entry, ...others] = outcome.value.listing?.entries ?? [];
  const keywords = (own?: ListedCall | null) =>
    own?.arguments.map(({ keyword }) => `${keyword}=`).join();
  const isAlone = others.length === 0 && !entry?.remark;
  return isAlone && keywords(entry?.call) === keywords(call) ? null : "no value";
}

export function ArgumentForm({ entry: { id }, call }: { entry: Entry; call: ListedCall }) {
  const pass = store.passes.value.find(({ name }) => name === call.pass);

  async function apply(argument: PassArgument, value: Value, isPython: boolean) {
    const refusal = isPython ? await check(withArgument(call, argument, value)) : null;
    if (refusal) return refusal;
    editListing((listing) => {
      const latest = allEntries(listing).find((entry) => entry.id === id)?.call;
      return latest ? withCall(listing, id, withArgument(latest, argument, value)) : listing;
    });
    return null;
  }

  return (
    <div class="arguments">
      {pass?.arguments.map((argument) => (
        <ArgumentField
          key={argument.name}
          argument={argument}
          given={givenValue(call, argument)}
          onApply={(value, isPython) => apply(argument, value, isPython)}
        />
      ))}
    </div>
  );
}
