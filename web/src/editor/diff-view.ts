// Keeps two panes level, row by row.
//
// CodeMirror's merge view levels its panes only at unchanged lines. A pass such as LegalizeOps
// changes every line of a function, and wrapped lines would then drift apart by whole screens.

import type { Range } from "../../../wasm/src/types.ts";
import type { Comparison } from "../core/comparison.ts";
import {
  bothSides,
  holdsLine,
  isChange,
  lineCount,
  SIDES,
  type Side,
  withoutFinalNewline,
} from "../diff/align.ts";
import { foldRows, type ShownRow } from "../diff/fold.ts";
import { labelGaps } from "../diff/gaps.ts";
import { Leveller } from "../diff/level.ts";
import { Outlined, typesToFold } from "../diff/outlined.ts";
import { changedWords } from "../diff/words.ts";
import { type Chips, NO_CHIPS } from "./chips.ts";
import { DiffMarks, type MarksHost } from "./diff-marks.ts";
import { DiffPane, type DiffPaneHost } from "./diff-pane.ts";
import { type PlaceHost, PlaceKeeper } from "./place-keeper.ts";
import { Scrollers } from "./scrollers.ts";

/** Lines left above a change that is scrolled to, in a pane that has room for them. */
const LEAD_IN_LINES = 3;

/** How far from the view rows are levelled one by one. */
const NEAR_PIXELS = 2000;

export interface Look {
  foldsUnchanged: boolean;
  foldsTypes: boolean;
  wraps: boolean;
}

export interface PaneParts {
  pane: HTMLElement;
  editor: HTMLElement;
  scrollBar: HTMLElement;
}

const removesLines = (row?: ShownRow) => row?.kind === "replaced" && lineCount(row.before) > 0;

const haveSameLines = (a: ShownRow[], b: ShownRow[]) =>
  a.length === b.length &&
  a.every(
    ({ kind, before, after }, index) =>
      kind === b[index]?.kind && before.to === b[index].before.to && after.to === b[index].after.to,
  );

export class DiffView implements DiffPaneHost, MarksHost, PlaceHost {
  /** Whether the reader has moved, so that the place is theirs to keep. */
  hasMoved = false;
  readonly marks: DiffMarks;

  #parts: Record<Side, PaneParts>;
  #scrollers: Scrollers;
  #panes: Record<Side, DiffPane>;
  #resizing: ResizeObserver;
  #leveller = new Leveller([]);
  #shown?: { comparison: Comparison; modules: Record<Side, Outlined>; look: Look };
  #openFolds = new Set<number>();
  #rows: ShownRow[] = [];
  #rowTops: number[] = [];
  #words = new WeakMap<ShownRow, Record<Side, Range[]>>();
  #place: PlaceKeeper;
  /** Lines that are scrolled to get their real heights later, and the place is then noted again. */
  #isPlaceFromScroll = false;
  #frame = 0;
  #width = 0;

  constructor(shared: HTMLElement, parts: Record<Side, PaneParts>) {
    this.#parts = parts;
    this.#panes = bothSides((side) => new DiffPane(side, parts[side].editor, this));
    const elements = SIDES.map((side) => ({
      ...parts[side],
      code: this.#panes[side].view.scrollDOM,
    }));
    this.#scrollers = new Scrollers(shared, elements, () => this.#notePlace());
    this.#place = new PlaceKeeper(this, this.#scrollers);
    this.marks = new DiffMarks(
      this,
      bothSides((side) => this.#panes[side].view),
    );
    this.#resizing = new ResizeObserver(() => {
      this.#scrollers.measure();
      const wasHidden = this.#panes.before.isHidden;
      this.#panes.before.isHidden = parts.before.pane.offsetParent === null;
      const isOther = wasHidden !== this.#panes.before.isHidden;
      if (isOther) this.#leveller = new Leveller(this.#rows);
      if (isOther || this.#width !== parts.after.pane.clientWidth) this.#place.goBack();
      this.#width = parts.after.pane.clientWidth;
    });
    for (const element of [shared, parts.after.scrollBar]) this.#resizing.observe(element);
  }

  show(comparison: Comparison, look: Look) {
    const modules = bothSides((side) => new Outlined(comparison[side], comparison.outlines[side]));
    // The tall line that stood above the place may now be a short one.
    if (look !== this.#shown?.look) this.#place.limitLead(this.#panes.after.view.defaultLineHeight);
    this.#shown = { comparison, modules, look };
    const digits = String(Math.max(...SIDES.map((side) => modules[side].lines.length))).length;
    for (const { pane } of Object.values(this.#parts))
      pane.style.setProperty("--digits", `${digits}`);
    if (!this.hasMoved) this.#openFolds.clear();
    this.#showRows();
    if (this.hasMoved) this.#place.goBack();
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
    this.hasMoved = true;
    this.#place.stop();
  }

  scrollToChange(by: -1 | 1) {
    const startsChange = (row: number) =>
      isChange(this.#rows[row]) && !isChange(this.#rows[row - 1]);
    const here = this.#scrollers.top + this.#leadIn;
    const row =
      by > 0
        ? this.#rowTops.findIndex((top, row) => top > here + 2 && startsChange(row))
        : this.#rowTops.findLastIndex((top, row) => top < here - 2 && startsChange(row));
    this.hasMoved = true;
    if (row >= 0) this.#scrollToRow(row);
  }

  showFunction(name: string) {
    for (const side of ["after", "before"] as const) {
      const section = this.sectionsOf(side).find((own) => own.name === name);
      this.hasMoved = true;
      if (section) return this.showLine(side, section.from, 0);
    }
  }

  showLine(side: Side, line: number, lead = this.#leadIn) {
    this.#unfold(side, [line]);
    this.#place.goTo(side, line, lead);
  }

  unfoldInPlace(side: Side, lines: number[]) {
    if (this.#unfold(side, lines)) this.#place.goBack();
  }

  toggleNote(line: number) {
    this.marks.toggleNote(line);
  }

  get height() {
    return this.#scrollers.height;
  }

  get currentLine() {
    return this.#panes.before.lineBelow(this.#scrollers.top + this.#leadIn - 4).line;
  }

  sectionsOf(side: Side) {
    return this.#shown?.modules[side].sections ?? [];
  }

  lineBeside(side: Side, lineOfBefore: number) {
    return this.#rows[this.#rowOf("before", lineOfBefore)]?.[side].from;
  }

  topOfLine(side: Side, line: number) {
    const index = this.#rowOf(side, line);
    const row = this.#rows[index];
    const inside = row && row.kind !== "folded" ? { from: row[side].from, to: line } : null;
    return (this.#rowTops[index] ?? 0) + (inside ? this.#panes[side].heightOf(inside) : 0);
  }

  destroy() {
    cancelAnimationFrame(this.#frame);
    this.#resizing.disconnect();
    for (const pane of Object.values(this.#panes)) pane.view.destroy();
  }

  changedWordsOf(row: ShownRow) {
    const known = this.#words.get(row);
    if (known || !this.#shown) return known ?? { before: [], after: [] };
    const { modules, comparison } = this.#shown;
    const line = (side: Side) => modules[side].lines[row[side].from] ?? "";
    const types = bothSides((side) => {
      const start = modules[side].rangeOfLine(row[side].from).from;
      return typesToFold(modules, comparison.rows, side, row[side].from).map(({ from, to }) => ({
        from: from - start,
        to: to - start,
      }));
    });
    const words = changedWords(line("before"), line("after"), types);
    this.#words.set(row, words);
    return words;
  }

  openFold(row: ShownRow) {
    this.#openFolds.add(row.before.from);
    this.stopScrolling();
    this.#showRows();
  }

  heightsChanged() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#sizeScrollBars();
      this.#level();
      if (this.#place.isApproaching) this.#isPlaceFromScroll = false;
      if (this.#isPlaceFromScroll) this.#notePlace();
      this.#place.approach();
    });
  }

  get #leadIn() {
    // The editor only guesses at these until it has first drawn its text.
    const style = getComputedStyle(this.#panes.after.view.contentDOM);
    const lineHeight = Number.parseFloat(style.lineHeight);
    const room = Math.round(this.#scrollers.height / lineHeight / 10);
    return Math.min(LEAD_IN_LINES, room) * lineHeight - Number.parseFloat(style.paddingTop);
  }

  #rowOf(side: Side, line: number) {
    return this.#rows.findIndex((row) => holdsLine(row[side], line));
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
    if (!this.#shown) return;
    const { comparison, modules, look } = this.#shown;
    const previous = this.#rows;
    this.#rows = foldRows(
      comparison.rows,
      (fold) => !look.foldsUnchanged || this.#openFolds.has(fold.before.from),
    );
    const isAlike = haveSameLines(previous, this.#rows);
    if (!isAlike) this.#leveller = new Leveller(this.#rows);
    for (const side of SIDES) {
      const chips: Chips = {
        parameters: comparison.unchangedParameters[side],
        typesOn: (line) => typesToFold(modules, comparison.rows, side, line),
      };
      const text = withoutFinalNewline(comparison[side]);
      const gapLabels = labelGaps(comparison, side);
      this.#panes[side].show(
        {
          text,
          rows: this.#rows,
          gapLabels,
          chips: look.foldsTypes ? chips : NO_CHIPS,
          wraps: look.wraps,
        },
        isAlike,
      );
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

  #sizeScrollBars() {
    const widths = bothSides((side) => this.#panes[side].view.scrollDOM.scrollWidth);
    for (const side of SIDES) {
      const inner = this.#parts[side].scrollBar.firstElementChild as HTMLElement;
      inner.style.width = this.#shown?.look.wraps ? "0" : `${widths[side]}px`;
    }
  }

  #scrollToRow(index: number) {
    const row = this.#rows[index];
    const side = row && lineCount(row.before) > 0 ? "before" : "after";
    if (row) this.#place.goTo(side, row[side].from, this.#leadIn);
  }

  #notePlace() {
    // A change of width scrolls too, before it is observed.
    if (this.#place.isApproaching || this.#width !== this.#parts.after.pane.clientWidth) return;
    this.#isPlaceFromScroll = true;
    const { top } = this.#scrollers;
    const [nearest] = SIDES.filter((side) => !this.#panes[side].isHidden)
      .map((side) => ({ side, ...this.#panes[side].lineBelow(top) }))
      .sort((a, b) => Math.abs(a.lead) - Math.abs(b.lead));
    if (nearest) this.#place.set(nearest.side, nearest.line, nearest.lead);
  }
}
