// Keeps two panes level, row by row.
//
// CodeMirror's merge view levels its panes only at unchanged lines. A pass such as LegalizeOps
// changes every line of a function, and wrapped lines would then drift apart by whole screens.

import type { Range } from "../../../wasm/src/types.ts";
import type { Comparison } from "../core/service.ts";
import { isChange, lineCount, type Side, sectionsOf, withoutFinalNewline } from "../diff/align.ts";
import { foldRows, type ShownRow } from "../diff/fold.ts";
import { Leveller } from "../diff/level.ts";
import { changedWords } from "../diff/words.ts";
import { holdsLine, nearestBinding, type Trace } from "../lineage/trace.ts";
import { DiffPane, type DiffPaneHost } from "./diff-pane.ts";
import { markLines } from "./lineage.ts";
import type { Scrollers } from "./scrollers.ts";

/** Pixels left above a change that is scrolled to. */
const LEAD_IN = 72;

/** Scrolling brings lines into view whose real heights move the target, so it is followed until still. */
const STILL_FRAMES = 6;
const MAX_SETTLING_FRAMES = 120;

/** How far from the view rows are levelled one by one. */
const NEAR_PIXELS = 2000;

const removesLines = (row?: ShownRow) => row?.kind === "replaced" && lineCount(row.before) > 0;

const haveSameLines = (a: ShownRow[], b: ShownRow[]) =>
  a.length === b.length &&
  a.every(
    ({ kind, before, after }, index) =>
      kind === b[index]?.kind && before.to === b[index].before.to && after.to === b[index].after.to,
  );

export class DiffView implements DiffPaneHost {
  #scrollers: Scrollers;
  #panes: Record<Side, DiffPane>;
  #leveller = new Leveller([]);
  #comparison: Pick<Comparison, Side | "rows"> = { before: "", after: "", rows: [] };
  #lines: Record<Side, string[]> = { before: [], after: [] };
  #foldsUnchanged = true;
  #openFolds = new Set<number>();
  #rows: ShownRow[] = [];
  #rowTops: number[] = [];
  #words = new WeakMap<ShownRow, Record<Side, Range[]>>();
  #target?: { row: number; offset: () => number; framesLeft: number; stillFrames: number };
  #frame = 0;
  /** The first lines of what is lit, from the top down, and the one last gone to. */
  #places: { side: Side; line: number }[] = [];
  #place = -1;

  constructor(scrollers: Scrollers, parents: Record<Side, HTMLElement>) {
    this.#scrollers = scrollers;
    this.#panes = {
      before: new DiffPane("before", parents.before, this),
      after: new DiffPane("after", parents.after, this),
    };
  }

  show(comparison: Comparison, foldsUnchanged: boolean) {
    this.#comparison = comparison;
    this.#lines = { before: comparison.before.split("\n"), after: comparison.after.split("\n") };
    this.#foldsUnchanged = foldsUnchanged;
    this.#openFolds.clear();
    this.#showRows();
  }

  /** New kernels are printed first and have nothing beside them, so an edited line is preferred. */
  scrollToMainChange() {
    const edited = this.#rows.findIndex((row) => row.kind === "edited");
    let row = edited >= 0 ? edited : Math.max(0, this.#rows.findIndex(isChange));
    // Lines replaced just above it are part of the same change.
    while (removesLines(this.#rows[row - 1])) row--;
    this.#scrollToRow(row);
  }

  /** For when the reader takes over. */
  stopScrolling() {
    this.#target = undefined;
  }

  scrollToChange(direction: "previous" | "next") {
    const here = this.#scrollers.top + LEAD_IN;
    const startsChange = (row: number) =>
      isChange(this.#rows[row]) && !isChange(this.#rows[row - 1]);
    const row =
      direction === "next"
        ? this.#rowTops.findIndex((top, row) => top > here + 2 && startsChange(row))
        : this.#rowTops.findLastIndex((top, row) => top < here - 2 && startsChange(row));
    if (row >= 0) this.#scrollToRow(row);
  }

  /** Remarks are by line of Before. Says whether folds were opened for them. */
  mark(lit: Trace | null, remarks: Map<number, string[]>): boolean {
    const hasOpened = this.#unfold("before", [...remarks.keys()]);
    markLines(this.#panes.before.view, { lit: lit?.before ?? [], remarks });
    markLines(this.#panes.after.view, { lit: lit?.after ?? [] });
    const side = lit?.after.length ? "after" : "before";
    this.#places = lit?.[side].map(({ from }) => ({ side, line: from })) ?? [];
    this.#place = -1;
    return hasOpened;
  }

  /** Goes to a lit binding, since kernels and new functions have nothing beside them. */
  showLit(lit: Trace) {
    const side = lit.after.length > 0 ? "after" : "before";
    const earlier = lit.before.findLast(({ isBlock }) => !isBlock);
    const row = earlier && this.#rows[this.#rowOf("before", earlier.from)];
    this.#showPlace(nearestBinding(lit[side], row?.[side].from ?? this.#lines[side].length));
    const shown = this.#places[this.#place];
    if (!earlier || !shown) return;
    // Where both fit in view, the upper one leads.
    const gap = this.#topOf(side, shown.line) - this.#topOf("before", earlier.from);
    if (gap > 0 && gap < this.#scrollers.height / 2) this.showLine("before", earlier.from);
  }

  /** Says where that is, since a kernel's name stands far above its blocks. */
  movePlace(by: -1 | 1): string {
    const count = this.#places.length;
    this.#showPlace((Math.max(this.#place + by, -1) + count) % count);
    const place = this.#places[this.#place];
    if (!place) return "";
    const around = sectionsOf(this.#lines[place.side]).find((own) => holdsLine(own, place.line));
    return `${this.#place + 1} of ${count}${around?.name ? `, in ${around.name}` : ""}`;
  }

  showLine(side: Side, line: number) {
    this.#unfold(side, [line]);
    const row = this.#rowOf(side, line);
    const from = this.#rows[row]?.[side].from ?? line;
    this.#scrollToRow(row, () => this.#panes[side].heightOf({ from, to: line }));
  }

  destroy() {
    cancelAnimationFrame(this.#frame);
    for (const pane of Object.values(this.#panes)) pane.view.destroy();
  }

  changedWordsOf(row: ShownRow) {
    const line = (side: Side) => this.#lines[side][row[side].from] ?? "";
    const words = this.#words.get(row) ?? changedWords(line("before"), line("after"));
    this.#words.set(row, words);
    return words;
  }

  openFold(row: ShownRow) {
    this.#openFolds.add(row.before.from);
    this.#showRows();
  }

  heightsChanged() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#level();
      this.#approachTarget();
    });
  }

  #rowOf(side: Side, line: number) {
    return this.#rows.findIndex((row) => holdsLine(row[side], line));
  }

  #topOf(side: Side, line: number) {
    return this.#rowTops[this.#rowOf(side, line)] ?? 0;
  }

  #showPlace(index: number) {
    const place = this.#places[index];
    if (!place) return;
    this.#place = index;
    this.showLine(place.side, place.line);
  }

  #unfold(side: Side, lines: number[]): boolean {
    const folds = this.#rows.filter(
      (row) => row.kind === "folded" && lines.some((line) => holdsLine(row[side], line)),
    );
    for (const fold of folds) this.#openFolds.add(fold.before.from);
    if (folds.length > 0) this.#showRows();
    return folds.length > 0;
  }

  #showRows() {
    this.#target = undefined;
    const previous = this.#rows;
    this.#rows = foldRows(
      this.#comparison.rows,
      (fold) => !this.#foldsUnchanged || this.#openFolds.has(fold.before.from),
    );
    const isAlike = haveSameLines(previous, this.#rows);
    if (!isAlike) this.#leveller = new Leveller(this.#rows);
    for (const pane of Object.values(this.#panes)) {
      pane.show(withoutFinalNewline(this.#comparison[pane.side]), this.#rows, isAlike);
    }
    // Otherwise this waits for the editors to measure, which saves laying the page out twice.
    if (isAlike) this.heightsChanged();
    else this.#level();
  }

  #level() {
    const { top, height } = this.#scrollers;
    const { padding, rowTops } = this.#leveller.level(this.#panes, {
      top: top - NEAR_PIXELS,
      bottom: top + height + NEAR_PIXELS,
    });
    this.#rowTops = rowTops;
    for (const pane of Object.values(this.#panes)) pane.pad(padding[pane.side]);
  }

  #scrollToRow(row: number, offset = () => 0) {
    this.#target = { row, offset, framesLeft: MAX_SETTLING_FRAMES, stillFrames: 0 };
    this.#approachTarget();
  }

  #approachTarget() {
    const target = this.#target;
    if (!target || target.framesLeft-- <= 0 || target.stillFrames >= STILL_FRAMES) return;
    const previous = this.#scrollers.top;
    this.#scrollers.top = (this.#rowTops[target.row] ?? 0) + target.offset() - LEAD_IN;
    target.stillFrames = Math.abs(this.#scrollers.top - previous) < 1 ? target.stillFrames + 1 : 0;
    this.heightsChanged();
  }
}
