import { isCompact, isRailOpen, isSourceOpen } from "../state/layout.ts";
import { shownMode } from "../state/mode.ts";
import { store } from "../state/store.ts";
import { DropTarget } from "./DropTarget.tsx";
import { LessonPanel } from "./LessonPanel.tsx";
import { Masthead } from "./Masthead.tsx";
import { NoticeToast } from "./NoticeToast.tsx";
import { StepBar } from "./rail/StepBar.tsx";
import { ResultArea } from "./result/ResultArea.tsx";
import { Toolbar } from "./result/Toolbar.tsx";
import { SideColumn } from "./SideColumn.tsx";
import { Splitter, sizeStyle } from "./Splitter.tsx";
import { WorkBanners } from "./WorkBanners.tsx";

export function App() {
  const mode = shownMode.value;
  const showsText = store.showsPassesText.value;
  const width = isSourceOpen.value || showsText || store.hasSecondPasses.value ? "side" : "rail";
  const hasSide = isSourceOpen.value || isRailOpen.value;
  const looks = [mode, isCompact.value ? "compact" : "wide", hasSide ? `with-${width}` : ""];
  return (
    <div class={`app ${looks.join(" ")}`}>
      <Masthead />
      <WorkBanners />
      <main style={{ "--chosen-width": isCompact.value ? undefined : sizeStyle(width) }}>
        <LessonPanel />
        <SideColumn />
        {!isCompact.value && (
          <Splitter size={width} label="Width of the module and passes" range={[12, 65]} />
        )}
        <div class="bars">
          {mode !== "embed" && (isCompact.value || showsText) && <StepBar />}
          <Toolbar />
        </div>
        <ResultArea />
      </main>
      <NoticeToast />
      <DropTarget />
    </div>
  );
}
