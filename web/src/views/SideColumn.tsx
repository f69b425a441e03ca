import { isCompact, isRailOpen, isSourceOpen } from "../state/layout.ts";
import { store } from "../state/store.ts";
import { Rail } from "./rail/Rail.tsx";
import { Splitter, sizeStyle } from "./Splitter.tsx";
import { ModulePanel } from "./source/ModulePanel.tsx";
import { SecondPanel } from "./source/SecondPanel.tsx";

/** What is closed stays in the page, so that its editors keep their undo history. */
export function SideColumn() {
  const isOpen = isSourceOpen.value;
  const height = sizeStyle("source");
  return (
    <div
      class={`side${height ? " sized" : ""}`}
      style={{ "--chosen-height": height }}
      hidden={!isOpen && !isRailOpen.value}
    >
      <div class={`sources${isOpen ? " open" : ""}`} hidden={isCompact.value && !isOpen}>
        <ModulePanel />
        {store.hasSecondModule.value && <SecondPanel source="secondModule" isOpen={isOpen} />}
      </div>
      {!isCompact.value && isOpen && (
        <Splitter size="source" label="Height of the module" isLevel range={[12, 82]} />
      )}
      <Rail />
      {store.hasSecondPasses.value && (
        <SecondPanel source="secondPasses" isOpen={isRailOpen.value} />
      )}
    </div>
  );
}
