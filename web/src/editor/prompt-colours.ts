// CodeMirror parses when the page is idle, and an editor without focus stops for good after three
// seconds of it. The panes are rarely focused and open far down, so they parse up to the view.

import { forceParsing } from "@codemirror/language";
import { ViewPlugin } from "@codemirror/view";

const SLICE_MS = 20;

export const promptColours = ViewPlugin.define((view) => {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const schedule = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (!forceParsing(view, view.viewport.to, SLICE_MS)) schedule();
    });
  };
  return {
    update({ docChanged, viewportChanged }) {
      if (docChanged || viewportChanged) schedule();
    },
    destroy: () => clearTimeout(timer),
  };
});
