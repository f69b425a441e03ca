// Which of the rail's rows are in view: groups fold, and a filter leaves rows out.

import { computed, signal } from "@preact/signals";
import type { Chosen } from "../core/choice.ts";
import { isComparison } from "../core/session.ts";
import { type Row, railRows, tally } from "../pipeline/rail.ts";
import { listed } from "./pipeline.ts";
import { runsScriptPasses } from "./script.ts";
import { chosen } from "./steps.ts";
import { store } from "./store.ts";

export interface ShownRow extends Omit<Row, "chosen"> {
  chosen: Chosen | null;
  depth: number;
  /** Undefined for what is no group. */
  isOpen?: boolean;
}

/** Up to this many steps, groups start open. */
const SHORT_RUN = 30;

export const WHOLE_RUN_KEY = "whole";

/** Null while its field is closed. */
export const railFilter = signal<string | null>(null);

/** What the reader has folded or opened, and what was chosen then. */
const folding = signal(new Map<string, { isOpen: boolean; chosen: Chosen }>());

/** The key of the row that Tab leads to. It is a new object when that row is to take the focus. */
export const cursor = signal<{ key: string; takesFocus: boolean } | null>(null);

/** The key of the row whose arguments are open. */
export const editedRow = signal<string | null>(null);

// A filter that outlived its work would hide the steps of the next.
store.workNumber.subscribe(() => {
  railFilter.value = null;
  folding.value = new Map();
  editedRow.value = null;
});

export function setOpen({ key }: ShownRow, isOpen: boolean) {
  folding.value = new Map(folding.value).set(key, { isOpen, chosen: chosen.value });
}

const NO_RUN = { steps: [], groups: [], listing: null };

const rows = computed(() => {
  const result = store.result.value;
  const run = result && !isComparison(result.input) ? result : NO_RUN;
  const isListed = !store.isDump.value && !runsScriptPasses.value;
  return railRows(run, isListed ? (listed.value?.listing ?? null) : null);
});

function wholeRun(): ShownRow {
  const result = store.result.value;
  const { status = "unchanged", noteCount, ...others } = tally(result?.steps ?? []);
  const isCompared = result !== null && isComparison(result.input);
  return {
    ...{ key: WHOLE_RUN_KEY, title: isCompared ? "First and second" : "Whole run", detail: "" },
    ...{ status, noteCount: isCompared ? noteCount : 0, ...others },
    ...{ chosen: { choice: "all", span: 1 }, call: null, children: null, entry: null, depth: 0 },
  };
}

function holds({ chosen: own }: Row, { choice, span }: Chosen): boolean {
  if (!own || choice === "all") return false;
  return own.choice - own.span <= choice - span && choice <= own.choice;
}

export const shownRows = computed(() => {
  const wanted = railFilter.value?.trim().toLowerCase() ?? "";
  const now = chosen.value;
  const isShort = (store.result.value?.steps.length ?? 0) <= SHORT_RUN;
  const matches = (row: Row): boolean =>
    (row.title + row.detail).toLowerCase().includes(wanted) || (row.children ?? []).some(matches);
  // The chosen step is never hidden, so the rail always says what the panes show.
  const isListed = (row: Row) =>
    holds(row, now) ||
    (matches(row) && !(store.hidesUnchangedSteps.value && row.status === "unchanged"));
  const isOpen = (row: Row) => {
    const leadsToChoice = row.children?.some((child) => holds(child, now)) ?? false;
    const set = folding.value.get(row.key);
    if (wanted !== "" || (leadsToChoice && set?.chosen !== now)) return true;
    return set?.isOpen ?? (isShort || row.status === "failed");
  };
  const flatten = (some: Row[], depth: number): ShownRow[] =>
    some.filter(isListed).flatMap((row) => {
      if (!row.children) return { ...row, depth };
      const open = isOpen(row);
      return [{ ...row, depth, isOpen: open }, ...(open ? flatten(row.children, depth + 1) : [])];
    });
  return [wholeRun(), ...flatten(rows.value, 0)];
});

/** The innermost row in view that stands for what is chosen. */
export const chosenRow = computed(() => {
  const now = chosen.value;
  const all = shownRows.value;
  return (
    all.findLast((row) => row.key !== WHOLE_RUN_KEY && holds(row as Row, now)) ??
    (all[0] as ShownRow)
  );
});
