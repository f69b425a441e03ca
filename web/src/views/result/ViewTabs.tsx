import { store } from "../../state/store.ts";
import { RESULT_VIEWS, type ResultView } from "../../state/view.ts";

export const VIEW_NAMES: Record<ResultView, { tab: string; name: string; hint: string }> = {
  text: { tab: "Diff", name: "Before and After", hint: "Before and After, as text" },
  graphs: { tab: "Graphs", name: "Graphs", hint: "Before and After, as dataflow graphs" },
  figures: { tab: "Figures", name: "Figures", hint: "Calls, kernels and memory at each step" },
  check: { tab: "Check", name: "Check values", hint: "Run every step, and compare the values" },
  reduce: { tab: "Reduce", name: "Reduce", hint: "Shrink the work to a small reproducer" },
};

export const tabId = (view: ResultView) => `tab-${view}`;

/** Arrows only move the focus, since opening a view may start a long job. */
function onKeyDown({ key, currentTarget }: KeyboardEvent) {
  const tab = currentTarget as HTMLElement;
  const { firstElementChild: first, lastElementChild: last } = tab.parentElement as HTMLElement;
  const targets: Record<string, Element | null> = {
    ArrowLeft: tab.previousElementSibling ?? last,
    ArrowRight: tab.nextElementSibling ?? first,
    Home: first,
    End: last,
  };
  (targets[key] as HTMLElement | undefined)?.focus();
}

export function ViewTabs() {
  const chosen = store.resultView.value;
  return (
    <div class="tabs" role="tablist" aria-label="View">
      {RESULT_VIEWS.map((view) => (
        <button
          key={view}
          id={tabId(view)}
          type="button"
          role="tab"
          title={VIEW_NAMES[view].hint}
          aria-selected={view === chosen}
          tabIndex={view === chosen ? 0 : -1}
          onKeyDown={onKeyDown}
          onClick={() => {
            store.resultView.value = view;
          }}
        >
          {VIEW_NAMES[view].tab}
        </button>
      ))}
    </div>
  );
}
