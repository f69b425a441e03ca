import { ListTree } from "lucide-preact";
import type { AppliedRule } from "../../../../wasm/src/index.ts";
import { cursorInPrimFunc, openRule } from "../../state/scheduling.ts";
import type { Result } from "../../state/store.ts";
import { type Choice, Dropdown, DropdownChoices } from "../Dropdown.tsx";
import { focusAfter } from "./OfferMenu.tsx";

/** The PrimFunc that has the cursor comes first. */
export function RuleMenu({ result, rules }: { result: Result; rules: AppliedRule[] }) {
  const rank = (rule: AppliedRule) => Number(rule.function !== cursorInPrimFunc.value?.function);
  const choices = rules
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ function: name, rule }): Choice => {
      const open = () => {
        focusAfter();
        openRule(result, name);
      };
      return [name, `Scheduled by ${rule}`, open];
    });
  return (
    <Dropdown icon={ListTree} label="Open into primitives">
      {(close) => <DropdownChoices choices={choices} close={close} />}
    </Dropdown>
  );
}
