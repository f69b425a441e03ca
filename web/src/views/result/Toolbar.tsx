import { store } from "../../state/store.ts";
import { DisplayMenu } from "./DisplayMenu.tsx";
import { OutlineMenu } from "./OutlineMenu.tsx";
import { ViewTabs } from "./ViewTabs.tsx";

export function Toolbar() {
  const view = store.resultView.value;
  return (
    <div class="toolbar">
      <ViewTabs />
      {(view === "text" || view === "graphs") && <OutlineMenu />}
      <DisplayMenu />
    </div>
  );
}
