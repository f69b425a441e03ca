import { EditorView, lineNumbers } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import { changeTo } from "../../editor/change-to.ts";
import { readOnlyCode } from "../../editor/setup.ts";

/** TVMScript or a pipeline, to read and copy. */
export function CodeListing({ label, text, look }: { label: string; text: string; look: string }) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);
  useLayoutEffect(() => {
    const extensions = [readOnlyCode(label), lineNumbers(), EditorView.lineWrapping];
    const created = new EditorView({ parent: parent.current as HTMLElement, extensions });
    view.current = created;
    return () => created.destroy();
  }, [label]);
  useLayoutEffect(() => {
    view.current?.dispatch({ changes: changeTo(view.current.state, text) });
  }, [label, text]);
  return <div class={`source-editor ${look}`} ref={parent} />;
}
