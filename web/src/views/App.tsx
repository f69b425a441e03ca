import { useState } from "preact/hooks";
import logo from "../logo.svg?inline";
import { shownMode } from "../state/mode.ts";
import { store } from "../state/store.ts";
import { DropTarget } from "./DropTarget.tsx";
import { InputPanels } from "./InputPanels.tsx";
import { LearnMenu } from "./LearnMenu.tsx";
import { LessonPanel } from "./LessonPanel.tsx";
import { ModeButtons } from "./ModeButtons.tsx";
import { NoticeToast } from "./NoticeToast.tsx";
import { PrintedOutput } from "./PrintedOutput.tsx";
import { ResultView } from "./ResultView.tsx";
import { RunBanner } from "./RunBanner.tsx";
import { ShareControls } from "./ShareControls.tsx";
import { Splitter } from "./Splitter.tsx";
import { StepList } from "./StepList.tsx";
import { ViewOptions } from "./ViewOptions.tsx";
import { WorkBanners } from "./WorkBanners.tsx";

const TAGLINES = {
  edit: "See what each pass does to a TVMScript module. Nothing leaves your browser.",
  present: "← → step through the passes, Page Up and Page Down through a lesson. Esc leaves.",
  embed: "",
};

export function App() {
  const [inputPercent, setInputPercent] = useState(38);
  const mode = shownMode.value;
  const showsInputs = mode === "edit" || store.revealsInputs.value;
  return (
    <div class={`app ${mode}`} style={{ "--input-height": `${inputPercent}dvh` }}>
      <header class="masthead">
        <img src={logo} alt="" width={18} height={18} />
        <h1>Relax Playground</h1>
        <p>{TAGLINES[mode]}</p>
        {mode !== "embed" && <LearnMenu />}
        <ModeButtons />
        {mode === "edit" && <ShareControls />}
      </header>
      <WorkBanners />
      <main>
        <LessonPanel />
        <div class="inputs" hidden={!showsInputs}>
          <InputPanels />
        </div>
        {showsInputs && <Splitter percent={inputPercent} onChange={setInputPercent} />}
        <div class="step-bar">
          <StepList />
          <ViewOptions />
        </div>
        <RunBanner />
        <PrintedOutput />
        <ResultView />
      </main>
      <NoticeToast />
      <DropTarget />
    </div>
  );
}
