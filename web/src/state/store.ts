// The work, the core's answers about it, and what is said to the user. Views read the signals. What
// only one part of the page needs, such as the rail's folding, is in that part's file beside this.

import { batch, computed, signal } from "@preact/signals";
import { inputOf } from "../../../wasm/src/link/workspace.ts";
import type { ReduceCondition, Reduction } from "../../../wasm/src/reduce.ts";
import type { Dialect, Language, Range, ScriptFindings } from "../../../wasm/src/types.ts";
import type { Chosen } from "../core/choice.ts";
import type { Failure } from "../core/client.ts";
import type { Comparison, Display } from "../core/comparison.ts";
import type { ListedOutput } from "../core/outputs.ts";
import type { Catalogue, Input } from "../core/service.ts";
import type { Message, Source } from "../core/session.ts";
import type { Listing } from "../lineage/trace.ts";
import type { RailRun } from "../pipeline/rail.ts";
import { example } from "./example.ts";
import { defaultView, type StepChoice, type View, viewFields } from "./view.ts";

export type { Source, StepChoice };

/** What the core said about an input, whether or not it could read it. */
export interface Report {
  input: Input;
  ok: boolean;
  language: Language;
  /** Of the result, for comparing it with the one that a link's sender had. */
  fingerprint: string;
  /** That of the input. */
  dialect: Dialect;
  script: ScriptFindings;
  secondScript?: ScriptFindings;
  /** The first of the script's outputs, and the number of all. */
  outputs: ListedOutput[];
  outputCount: number;
  diagnostics: Message[];
  failedPass?: string;
}

/** A run of an input that could be read, and the part of it that is on show. */
export interface Result extends RailRun, Chosen {
  input: Input;
  workNumber: number;
  language: Language;
  display: Display;
  comparison: Comparison;
}

export type Keep = ReduceCondition["keep"];

/** The reducer's work, which outlasts edits and changes of view. */
export interface Search {
  status: "running" | "stopped" | "done" | "failed";
  original: Input;
  /** In which the result shows what was kept. */
  view: View;
  smallest?: Reduction;
  problem?: string;
}

export interface Notice {
  message: string;
  undo?: () => void;
  action?: [label: string, onClick: () => void];
}

const input = signal<Input>(example);
const isDump = computed(() => input.value.dump !== undefined);
const catalogue = signal<Catalogue | null>(null);
const passes = computed(() => catalogue.value?.passes ?? []);

const report = signal<Report | null>(null);
const result = signal<Result | null>(null);
const shownLanguage = computed(() => result.value?.language ?? "relax");
const language = computed(() => report.value?.language ?? shownLanguage.value);

const view = signal<View>(defaultView);

/** One field of the view, whose readers are not woken by changes to the others. */
function viewField<Field extends keyof View>(field: Field) {
  const current = computed(() => view.value[field]);
  return {
    get value() {
      return current.value;
    },
    set value(value: View[Field]) {
      changeView({ [field]: value });
    },
  };
}

const step = viewField("step");
const span = viewField("span");

export const store = {
  // The user's work and choices.
  input,
  view,
  chosen: computed<Chosen>(() => ({ choice: step.value, span: span.value })),
  onlyFunction: viewField("only"),
  showsSource: viewField("asWritten"),
  hidesTypes: viewField("hideTypes"),
  hidesUnchangedSteps: viewField("hideUnchanged"),
  ignoresNumbers: viewField("ignoreNumbers"),
  showMeta: viewField("showMeta"),
  dialect: viewField("dialect"),
  foldsUnchanged: viewField("fold"),
  foldsTypes: viewField("foldTypes"),
  wrap: viewField("wrap"),
  showsNotes: viewField("notes"),
  passesView: viewField("passesAs"),
  mode: viewField("mode"),
  resultView: viewField("show"),
  /** The ranges of the module's source that are selected. Each view lights what came from them. */
  selection: signal<Range[] | null>(null),
  /** Where the selection was last made. That listing is not scrolled under the reader. */
  selectedIn: signal<Listing | null>(null),
  /** What the reducer is to keep, where the user has said so, and of which input. */
  keep: signal<{ keep: Keep; input: Input } | null>(null),
  textToKeep: signal(""),

  // The core's answers.
  catalogue,
  report,
  result,
  failure: signal<Failure | null>(null),
  busy: signal(true),
  search: signal<Search | null>(null),
  /** The input in which the check of values last found a difference. */
  differing: signal<Input | null>(null),

  // Passing requests and messages.
  attempt: signal(0),
  /** Counts the pieces of work that have been on screen. */
  workNumber: signal(0),
  /** An input that is not run unasked, since its last run took the tab down. */
  heldInput: signal<Input | null>(null),
  /** An input whose module has just come whole, by a paste or in a file. */
  pastedInput: signal<Input | null>(null),
  linkProblem: signal<string | null>(null),
  notice: signal<Notice | null>(null),
  placeToShow: signal<(Range & { source: Source }) | null>(null),

  // Derived.
  isDump,
  hasSecondModule: computed(() => !isDump.value && input.value.secondModule !== undefined),
  hasSecondPasses: computed(() => !isDump.value && input.value.secondPasses !== undefined),
  showsPassesText: computed(() => !isDump.value && view.value.passesAs === "text"),
  /** Of the module in the editor, and of the one in the panes, which may be an earlier one. */
  language,
  shownLanguage,
  passes,
  fittingPasses: computed(() =>
    passes.value.filter((pass) => [language.value, "both"].includes(pass.language)),
  ),
};

export function edit(change: Partial<Input>) {
  setInput({ ...input.value, ...change });
}

function setInput(given: Input) {
  const next = inputOf(given);
  // The editors hold "\n" alone, and the core's positions must be theirs.
  for (const source of ["module", "passes", "secondModule", "secondPasses"] as const) {
    const text = next[source];
    if (text) next[source] = text.replace(/\r\n?/g, "\n");
  }
  batch(() => {
    if (next.module !== input.value.module) store.selection.value = null;
    input.value = next;
    // An older notice's undo would now discard this edit.
    store.notice.value = null;
    store.linkProblem.value = null;
  });
}

/** For other work altogether, into which the editors' undo must not reach. */
export function replaceWork(next: Input) {
  batch(() => {
    setInput(next);
    store.workNumber.value++;
  });
}

export function tell(message: string) {
  store.notice.value = { message };
}

export function changeView(change: Partial<View>) {
  const previous = view.peek();
  const next = { ...previous, ...change };
  if (viewFields.some((field) => next[field] !== previous[field])) view.value = next;
}

/** For a change that discards the user's text. */
export function editWithUndo(change: Partial<Input>, message: string) {
  const previous = input.value;
  edit(change);
  store.notice.value = { message, undo: () => setInput(previous) };
}

/** For a change that the last one has brought about. One Undo takes back both. */
export function editFurther(change: Partial<Input>, message: string) {
  const first = store.notice.value;
  editWithUndo(change, message);
  if (first?.undo) store.notice.value = { ...first, message: `${first.message} ${message}` };
}

/** Origins point into the module that ran, so they select nothing in one that was edited since. */
export function selectOrigins(ran: Result, origins: Range[]) {
  const isCurrent = ran.input.module === input.value.module;
  store.selection.value = isCurrent && origins.length > 0 ? origins : null;
}

/** The diagnostics about a text, unless it has been edited since and their places are unsure. */
export function currentDiagnostics(source: Source): Message[] | null {
  const report = store.report.value;
  if (!report || report.input[source] !== input.value[source]) return null;
  return report.diagnostics.filter((diagnostic) => diagnostic.source === source);
}
