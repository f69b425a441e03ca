import { store } from "../state/store.ts";
import { DumpPanel } from "./DumpPanel.tsx";
import { ModulePanel } from "./ModulePanel.tsx";
import { PassesPanel } from "./PassesPanel.tsx";
import { SecondPanel } from "./SecondPanel.tsx";

export function InputPanels() {
  const { dump, secondModule, secondPasses } = store.input.value;
  return (
    <>
      <ModulePanel />
      {!dump && secondModule !== undefined && <SecondPanel source="secondModule" />}
      {dump ? <DumpPanel dump={dump} /> : <PassesPanel />}
      {!dump && secondPasses !== undefined && <SecondPanel source="secondPasses" />}
    </>
  );
}
