import { store } from "../state/store.ts";
import { RESULT_VIEWS, type ResultView } from "../state/view.ts";

export const VIEW_NAMES: Record<ResultView, string> = {
  text: "Before and After",
  graphs: "Graphs",
  figures: "Figures",
  check: "Check values",
  reduce: "Reduce",
};

export function ViewSelect() {
  return (
    <select
      aria-label="View"
      value={store.resultView.value}
      onChange={({ currentTarget }) => {
        store.resultView.value = currentTarget.value as ResultView;
      }}
    >
      {RESULT_VIEWS.map((view) => (
        <option key={view} value={view}>
          {VIEW_NAMES[view]}
        </option>
      ))}
    </select>
  );
}
