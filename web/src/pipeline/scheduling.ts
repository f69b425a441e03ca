// Writes the lines of a schedule into a pipeline's text, at the step that they belong to.

import type { ListedEntry, Offers, PipelineListing, Step } from "../../../wasm/src/index.ts";

/** A pipeline, and the steps that it made. */
export interface RanPipeline {
  text: string;
  listing: PipelineListing;
  steps: Pick<Step, "from" | "status" | "isPrimitive">[];
}

/** Where lines go so that they work on one state of the run. */
export interface Slot {
  /** The start of a line, or the end of the text. */
  position: number;
  margin: string;
  /** The index that a step made there will have. */
  step: number;
  /** Of the schedule that is at this state, or null where there is none. */
  variable: string | null;
  /** That schedule's latest choice of a function, or "". */
  workOn: string;
  /** Whether later steps go on with that schedule. */
  isContinued: boolean;
}

export const NEW_VARIABLE = "sch";

const startOf = (variable: string, options = "") => `${variable} = Schedule(mod${options})`;

/** Those that run, with each `with` block opened. */
const statementsOf = ({ entries }: PipelineListing): ListedEntry[] =>
  entries
    .filter(({ isEnabled }) => isEnabled)
    .flatMap((entry) => (entry.body && !entry.body.tail ? statementsOf(entry.body) : entry));

const makes = ({ from, to }: ListedEntry, step?: { from: number }) =>
  step !== undefined && from <= step.from && step.from < to;

const lineStart = (text: string, position: number) => text.slice(0, position).lastIndexOf("\n") + 1;
const nextLine = (text: string, position: number) =>
  text.indexOf("\n", position) + 1 || text.length;

const marginOf = (text: string, { from }: ListedEntry) =>
  /^[ \t]*/.exec(text.slice(lineStart(text, from), from))?.[0] ?? "";

const definedSchedule = (entry?: ListedEntry) =>
  entry && /(^|\.)Schedule$/.test(entry.callee) && /^\w+$/.test(entry.target) ? entry.target : null;

const ownerOf = ({ callee }: ListedEntry) => /^(\w+)\.\w+$/.exec(callee)?.[1] ?? null;

/** What it defines, such as a function or a pass, makes its steps somewhere else. */
const isDefinition = (entry: ListedEntry, step?: { isPrimitive: boolean }) =>
  entry.target !== "" && entry.target !== "mod" && !(step?.isPrimitive && ownerOf(entry));

/** Null where one statement or line makes both the step before that state and the one after it. */
export function slotAt({ text, listing, steps }: RanPipeline, state: number): Slot | null {
  const statements = statementsOf(listing);
  const failed = steps.findIndex(({ status }) => status === "failed");
  const step = failed < 0 ? state : Math.min(state, failed);
  const [earlier, later] = [steps[step - 1], steps[step]];
  const makerOf = (own: typeof earlier) =>
    statements.findIndex((entry) => makes(entry, own) && !isDefinition(entry, own));
  const [maker, next] = [makerOf(earlier), makerOf(later)];
  if (later && earlier && maker < 0) return null;
  // The new lines follow the step at once, unless a schedule is begun before the next step.
  const end = next < 0 ? statements.length : next;
  const opening = statements.slice(0, end).findLastIndex(definedSchedule);
  const last = maker >= 0 && opening <= maker ? maker : end - 1;
  const anchor = statements[last];
  const first = statements[0];
  const position = anchor ? nextLine(text, anchor.to) : first ? 0 : text.length;
  if (later && (next < 0 || next <= maker || later.from < position)) return null;

  const goesOn = earlier?.isPrimitive && anchor && last === maker ? ownerOf(anchor) : null;
  const variable =
    opening > maker && (maker >= 0 || !earlier) ? definedSchedule(statements[opening]) : goesOn;
  const choice = statements
    .slice(opening + 1, last + 1)
    .findLast(({ callee }) => callee === `${variable}.work_on`);
  // After the last statement of a `with` block, the new lines stand outside it.
  const beside = statements[last + 1] ?? listing.entries.find(({ isEnabled }) => isEnabled);
  return {
    position,
    margin: beside ? marginBetween(text, anchor, beside) : "",
    step,
    variable,
    workOn: choice?.code ?? "",
    isContinued: later?.isPrimitive ?? false,
  };
}

function marginBetween(text: string, earlier: ListedEntry | undefined, later: ListedEntry): string {
  const margins = [earlier ?? later, later].map((entry) => marginOf(text, entry));
  return margins.reduce((a, b) => (a.length <= b.length ? a : b));
}

const indented = (lines: string[], margin: string) =>
  lines.map((line) => `${margin}${line}\n`).join("");

export function withOffer(
  text: string,
  slot: Slot,
  { workOn, needsWorkOn }: Omit<Offers, "subjects">,
  lines: string[],
): string {
  const turns = slot.workOn ? slot.workOn !== workOn : needsWorkOn;
  const all = [
    ...(slot.variable ? [] : [startOf(NEW_VARIABLE)]),
    ...(turns ? [workOn] : []),
    ...lines,
    ...(turns && slot.workOn && slot.isContinued ? [slot.workOn] : []),
  ];
  const head = text.slice(0, slot.position);
  const lineEnd = head === "" || head.endsWith("\n") ? "" : "\n";
  return head + lineEnd + indented(all, slot.margin) + text.slice(slot.position);
}

/**
 * Puts a rule's trace in the place of its pass, which is switched off. Null where that pass has no
 * lines of its own.
 */
export function withTrace({ text, listing, steps }: RanPipeline, step: number, trace: string[]) {
  const entry = statementsOf(listing).find((each) => makes(each, steps[step]));
  if (!entry || isDefinition(entry)) return null;
  const [from, to] = [lineStart(text, entry.from), nextLine(text, entry.to)];
  const margin = marginOf(text, entry);
  const sharing = steps.filter((each) => makes({ ...entry, from, to }, each));
  if (sharing.length > 1 || from + margin.length < entry.from) return null;
  const off = text
    .slice(from, to)
    .trimEnd()
    .split("\n")
    .map((line) => `# ${line.startsWith(margin) ? line.slice(margin.length) : line}`);
  // A rule's rfactor may leave results unset until its decompose_reduction.
  const trusts = trace.some((line) => line.includes(" = sch.rfactor("));
  const lines = [...off, startOf(NEW_VARIABLE, trusts ? ", enable_check=False" : ""), ...trace];
  return text.slice(0, from) + indented(lines, margin) + text.slice(to);
}
