import { store } from "../state/store.ts";
import { CheckView } from "./CheckView.tsx";
import { ComparisonPanes } from "./ComparisonPanes.tsx";
import { FiguresView } from "./FiguresView.tsx";
import { GraphsView } from "./GraphsView.tsx";
import { ReduceView } from "./ReduceView.tsx";
import { ViewFrame } from "./ViewFrame.tsx";
import { VIEW_NAMES } from "./ViewSelect.tsx";

const VIEWS = { graphs: GraphsView, figures: FiguresView, check: CheckView, reduce: ReduceView };

export function ResultView() {
  const chosen = store.resultView.value;
  if (chosen === "text") return <ComparisonPanes />;
  const result = store.result.value;
  const View = VIEWS[chosen];
  if (result?.language === "relax") return <View result={result} />;
  const waiting = store.busy.value ? "Starting the compiler…" : "There is no result to show yet.";
  return (
    <ViewFrame name={VIEW_NAMES[chosen]}>
      <p class="view-note">
        {result ? "This view is not supported for Relay. Choose Before and After." : waiting}
      </p>
    </ViewFrame>
  );
}
