import { Annotation, EditorState } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { batch, effect, untracked } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isRewrite } from "../../diff/rewrite.ts";
import { changeTo } from "../../editor/change-to.ts";
import { following } from "../../editor/following.ts";
import { hoverHelp } from "../../editor/help.ts";
import { lineage, markLines } from "../../editor/lineage.ts";
import { colouredAs, editableCode, editingTools } from "../../editor/setup.ts";
import { isLong, isPipeline } from "../../state/layout.ts";
import { lit } from "../../state/lineage.ts";
import { chosenRow } from "../../state/rail.ts";
import { currentDiagnostics, edit, type Source, store } from "../../state/store.ts";
import { pasteOverStarter } from "../../work/pasting.ts";

const fromStore = Annotation.define<true>();

const READ_ONLY = EditorState.readOnly.of(true);
const NOTHING: [] = [];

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
    // A message that opens below takes its room from the editor, whose last line may be the cursor's.
    const resizing = new ResizeObserver(() => {
      if (!view.hasFocus) return;
      view.dispatch({ effects: EditorView.scrollIntoView(view.state.selection.main.head) });
    });
    resizing.observe(view.dom);
    return () => {
      for (const stop of [stopResetting, ...stops]) stop();
      resizing.disconnect();
      view.destroy();
    };
  }, [source, label, hint]);

  return <div class="source-editor" ref={parent} hidden={hidden} />;
}

/** The text that each editor last gave the store, which it need not be given back. */
const typed = new WeakMap<object, string>();

function freshState(source: Source, label: string, hint: string) {
  const kind = isPipeline(source) ? "passes" : "module";
  const wraps = () =>
    store.wrap.value === "auto" ? !isLong(store.input.value[source] ?? "") : store.wrap.value;
  return EditorState.create({
    doc: store.input.peek()[source],
    extensions: [
      colouredAs(() => (kind === "module" ? store.language.value : "relax")),
      editableCode(label, hint),
      hoverHelp(kind),
      following(() => (wraps() ? EditorView.lineWrapping : NOTHING)),
      following(() => (store.isDump.value ? READ_ONLY : NOTHING)),
      following(() => editingTools.value?.forWriting[kind] ?? NOTHING),
      lineage(source === "module" ? "source" : null),
      EditorView.domEventHandlers({
        paste: ({ clipboardData }, view) => {
          if (!pasteOverStarter(source, clipboardData?.getData("text/plain") ?? "")) return false;
          // What stayed selected would be lost to the next key.
          view.dispatch({ selection: { anchor: 0 } });
          return true;
        },
      }),
      EditorView.updateListener.of((update) => {
        const { docChanged, transactions, state } = update;
        if (!docChanged || transactions.some((change) => change.annotation(fromStore))) return;
        const text = state.doc.toString();
        typed.set(state.doc, text);
        const give = () => {
          edit({ [source]: text });
          if (source === "module" && bringsOtherText(update))
            store.pastedInput.value = store.input.value;
        };
        untracked(() => batch(give));
      }),
    ],
  });
}

/** As a paste over all of the text does. */
function bringsOtherText({ transactions, changes, startState, state }: ViewUpdate) {
  let lines = 0;
  changes.iterChanges((...[, , , , inserted]) => {
    lines += inserted.lines;
  });
  const isInput = transactions.some((change) => change.isUserEvent("input"));
  return isInput && lines > 2 && isRewrite(startState.doc.toString(), state.doc.toString());
}

/** A change from elsewhere, such as a dropped file, is one step in the editor's undo history. */
function followText(view: EditorView, source: Source) {
  const text = store.input.value[source] ?? "";
  if (typed.get(view.state.doc) === text) return;
  const changes = changeTo(view.state, text);
  if (changes.empty) return;
  const asOneStep = editingTools.value?.isolateHistory.of("full") ?? [];
  view.dispatch({ changes, annotations: [fromStore.of(true), asOneStep].flat() });
}

/** Between an edit and its answer, the editor moves the old underlines along with the text. */
function followDiagnostics(view: EditorView, source: Source) {
  const diagnostics = store.report.value ? currentDiagnostics(source) : [];
  const tools = editingTools.value;
  if (!diagnostics || !tools) return;
  followText(view, source);
  if (diagnostics.length === 0 && tools.diagnosticCount(view.state) === 0) return;
  const underlines = diagnostics.map(({ from, to, severity, message, code }) => ({
    ...clamped(view, from, to),
    severity: severity === "note" ? ("info" as const) : severity,
    message,
    markClass: code,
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

/** The lines of the call that made the chosen step, if they are in this text. */
function chosenCall(view: EditorView, source: Source) {
  const { call } = chosenRow.value;
  const isCurrent = store.result.value?.input[source] === store.input.value[source];
  if (call?.source !== source || call.from === call.to || !isCurrent) return [];
  const { from, to } = clamped(view, call.from, call.to);
  return [{ from: view.state.doc.lineAt(from).number - 1, to: view.state.doc.lineAt(to).number }];
}

/** Lights the selected source, or else the chosen step's call. */
function followLit(view: EditorView, source: Source) {
  const statements = (source === "module" && lit.value?.source) || [];
  markLines(view, { lit: statements.length > 0 ? statements : chosenCall(view, source) });
  const origin = statements[0]?.origins[0];
  if (!origin || store.selectedIn.peek() === "source") return;
  const { from } = clamped(view, origin.from, origin.to);
  // Only the editor scrolls: in a frame, the page around it would leave the pane that was clicked.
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
