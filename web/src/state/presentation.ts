import { turnLesson } from "./lesson.ts";
import { clearSelection } from "./lineage.ts";
import { shownMode } from "./mode.ts";
import { moveStep } from "./steps.ts";
import { store } from "./store.ts";

const ACTIONS: Record<string, () => void> = {
  ArrowLeft: () => moveStep(-1),
  ArrowRight: () => moveStep(1),
  PageUp: () => turnLesson(-1),
  PageDown: () => turnLesson(1),
  Escape() {
    if (store.selection.value) clearSelection();
    else store.mode.value = "edit";
  },
};

/** Where these keys already mean something. The read-only panes are not among them. */
const KEEPS_KEYS = ".side, .cm-panels, [role=tablist], hr, select, textarea";

export function followPresentationKeys() {
  const onKeyDown = (event: KeyboardEvent) => {
    const action = ACTIONS[event.key];
    if (shownMode.value !== "present" || !action) return;
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if ((event.target as Element).closest(KEEPS_KEYS)) return;
    if (document.querySelector(":popover-open, dialog[open]")) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
  addEventListener("keydown", onKeyDown, { capture: true });
}
