import type { ListedCall, PassArgument } from "../../../../wasm/src/index.ts";
import { givenValue, type Value, withArgument, writeCall } from "../../pipeline/call.ts";
import { allEntries, type Entry, withCall } from "../../pipeline/entries.ts";
import { editListing } from "../../state/pipeline.ts";
import { askCore } from "../../state/runner.ts";
import { store } from "../../state/store.ts";
import { ArgumentField } from "./ArgumentField.tsx";

/** Whether the core reads the call back with the arguments that it was written from. */
async function readsBack(call: ListedCall): Promise<boolean> {
  const ask = () => askCore((core) => core.listPipeline(writeCall(call)));
  // The click that left the field may have made an edit, which overtakes the first question.
  const [entry, ...others] = ((await ask()) ?? (await ask()))?.listing?.entries ?? [];
  const keywords = (own?: ListedCall | null) =>
    own?.arguments.map(({ keyword }) => `${keyword}=`).join();
  return others.length === 0 && !entry?.remark && keywords(entry?.call) === keywords(call);
}

export function ArgumentForm({ entry: { id }, call }: { entry: Entry; call: ListedCall }) {
  const pass = store.passes.value.find(({ name }) => name === call.pass);

  async function apply(argument: PassArgument, value: Value, isPython: boolean) {
    if (isPython && !(await readsBack(withArgument(call, argument, value)))) return false;
    editListing((listing) => {
      const latest = allEntries(listing).find((entry) => entry.id === id)?.call;
      return latest ? withCall(listing, id, withArgument(latest, argument, value)) : listing;
    });
    return true;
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
