import { pythonLanguage } from "@codemirror/lang-python";
import { Annotation, EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { changeTo } from "../editor/change-to.ts";
import { following } from "../editor/following.ts";
import { hoverHelp } from "../editor/help.ts";
import { moduleLanguage } from "../editor/language.ts";
import { lineage, markLines } from "../editor/lineage.ts";
import { editableCode } from "../editor/setup.ts";
import { later } from "../state/later.ts";
import { lit } from "../state/lineage.ts";
import { currentDiagnostics, edit, type Source, store } from "../state/store.ts";

const fromStore = Annotation.define<true>();

interface Props {
  source: Source;
  label: string;
  hint: string;
  hidden?: boolean;
}

export function SourceEditor({ source, label, hint, hidden }: Props) {
  const parent = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const view = new EditorView({ parent: parent.current as HTMLElement });
    // Other work gets a new state, and with it an empty undo history.
    const stopResetting = store.workNumber.subscribe(() =>
      view.setState(freshState(source, label, hint)),
    );
    const stops = [followText, followDiagnostics, followPlace, followLit].map((follow) =>
      effect(() => follow(view, source)),
    );
    return () => {
      for (const stop of [stopResetting, ...stops]) stop();
      view.destroy();
    };
  }, [source, label, hint]);

  return <div class="source-editor" ref={parent} hidden={hidden} />;
}

function freshState(source: Source, label: string, hint: string) {
  const kind = source === "module" || source === "secondModule" ? "module" : "passes";
  return EditorState.create({
    doc: store.input.peek()[source],
    extensions: [
      kind === "module" ? moduleLanguage(store.language) : pythonLanguage,
      editableCode(label, hint),
      hoverHelp(kind),
      following(() => later.editing.value?.forWriting(kind) ?? []),
      source === "module" ? lineage("source") : [],
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (!docChanged || transactions.some((change) => change.annotation(fromStore))) return;
        untracked(() => edit({ [source]: state.doc.toString() }));
      }),
    ],
  });
}

/** A change from elsewhere, such as a dropped file, is one step in the editor's undo history. */
function followText(view: EditorView, source: Source) {
  const changes = changeTo(view.state, store.input.value[source] ?? "");
  if (changes.empty) return;
  const asOneStep = later.editing.value?.isolateHistory.of("full") ?? [];
  view.dispatch({ changes, annotations: [fromStore.of(true), asOneStep].flat() });
}

/** Between an edit and its answer, the editor moves the old underlines along with the text. */
function followDiagnostics(view: EditorView, source: Source) {
  const diagnostics = store.report.value ? currentDiagnostics(source) : [];
  const tools = later.editing.value;
  if (!diagnostics || !tools) return;
  followText(view, source);
  const underlines = diagnostics.map(({ from, to, severity, message }) => ({
    ...clamped(view, from, to),
    severity: severity === "note" ? ("info" as const) : severity,
    message,
    markClass: / is (taken|skipped)(?= for the pipeline|:)/.exec(message)?.[1],
  }));
  view.dispatch(tools.setDiagnostics(view.state, underlines));
}

function followPlace(view: EditorView, source: Source) {
  const place = store.placeToShow.value;
  if (place?.source !== source) return;
  // A hidden editor can take the focus only once it has been shown.
  requestAnimationFrame(() => {
    const { from, to } = clamped(view, place.from, place.to);
    view.dispatch({
      selection: { anchor: from, head: to },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
    view.focus();
  });
}

function followLit(view: EditorView, source: Source) {
  if (source !== "module") return;
  const statements = lit.value?.source ?? [];
  markLines(view, { lit: statements });
  const origin = statements[0]?.origins[0];
  if (!origin || store.selectedIn.peek() === "source") return;
  const { from } = clamped(view, origin.from, origin.to);
  // Only the editor scrolls: on a narrow screen, the page would leave the pane that was clicked.
  const { top, bottom } = view.lineBlockAt(from);
  const { scrollTop, clientHeight } = view.scrollDOM;
  if (top < scrollTop || bottom > scrollTop + clientHeight) {
    view.scrollDOM.scrollTop = top - clientHeight / 3;
  }
}

function clamped(view: EditorView, from: number, to: number) {
  const { length } = view.state.doc;
  return { from: Math.min(from, length), to: Math.min(to, length) };
}
