import { later } from "../state/later.ts";
import { store } from "../state/store.ts";
import { ComparisonPanes } from "./ComparisonPanes.tsx";
import { ViewFrame } from "./ViewFrame.tsx";
import { VIEW_NAMES } from "./ViewSelect.tsx";

export function ResultView() {
  const chosen = store.resultView.value;
  if (chosen === "text") return <ComparisonPanes />;
  const result = store.result.value;
  const View = later.views.needed?.[chosen];
  if (!View) return <ViewFrame name={VIEW_NAMES[chosen]} isBusy />;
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
