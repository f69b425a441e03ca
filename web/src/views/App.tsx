import { useState } from "preact/hooks";
import logo from "../logo.svg";
import { ComparisonPanes } from "./ComparisonPanes.tsx";
import { DropTarget } from "./DropTarget.tsx";
import { ModulePanel } from "./ModulePanel.tsx";
import { NoticeToast } from "./NoticeToast.tsx";
import { PassesPanel } from "./PassesPanel.tsx";
import { PrintedOutput } from "./PrintedOutput.tsx";
import { RunBanner } from "./RunBanner.tsx";
import { Splitter } from "./Splitter.tsx";
import { StepList } from "./StepList.tsx";

export function App() {
  const [inputPercent, setInputPercent] = useState(38);
  return (
    <div class="app" style={{ "--input-height": `${inputPercent}dvh` }}>
      <header class="masthead">
        <img src={logo} alt="" width={18} height={18} />
        <h1>Relax Playground</h1>
        <p>See what each pass does to a TVMScript module. Nothing leaves your browser.</p>
      </header>
      <main>
        <div class="inputs">
          <ModulePanel />
          <PassesPanel />
        </div>
        <Splitter percent={inputPercent} onChange={setInputPercent} />
        <StepList />
        <RunBanner />
        <PrintedOutput />
        <ComparisonPanes />
      </main>
      <NoticeToast />
      <DropTarget />
    </div>
  );
}
