import { LaterPart } from "../../state/later.ts";
import { store } from "../../state/store.ts";
import { ComparisonPanes } from "./ComparisonPanes.tsx";
import { Download } from "./Download.tsx";
import { PrintedOutput } from "./PrintedOutput.tsx";
import { RunBanner } from "./RunBanner.tsx";
import { ScriptOutputs } from "./ScriptOutputs.tsx";
import { StepNotice } from "./StepNotice.tsx";
import { ViewFrame } from "./ViewFrame.tsx";
import { tabId, VIEW_NAMES } from "./ViewTabs.tsx";

const otherViews = new LaterPart(() => import("./other-views.ts"));

export function ResultArea() {
  const view = store.resultView.value;
  return (
    <div class="result" role="tabpanel" aria-labelledby={tabId(view)}>
      <StepNotice />
      <div class="stage">
        {view === "text" ? <ComparisonPanes /> : <OtherView view={view} />}
        <Download />
      </div>
      <PrintedOutput />
      <ScriptOutputs />
      <RunBanner />
    </div>
  );
}

function OtherView({ view }: { view: keyof typeof import("./other-views.ts") }) {
  const result = store.result.value;
  const View = otherViews.needed?.[view];
  const { name } = VIEW_NAMES[view];
  if (!View) return <ViewFrame name={name} isBusy />;
  if (result?.language === "relax") return <View result={result} />;
  const waiting = store.busy.value ? "" : "There is no result to show yet.";
  return (
    <ViewFrame name={name}>
      <p class="view-note">
        {result ? "This view is not supported for Relay. Choose Diff." : waiting}
      </p>
    </ViewFrame>
  );
}
