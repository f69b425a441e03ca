// The panes' lines that are lit or have a note, and moving among them.

import type { EditorView } from "@codemirror/view";
import { holdsLine, type Section, type Side } from "../diff/align.ts";
import type { Note } from "../lineage/notes.ts";
import { nearestBinding, type Trace } from "../lineage/trace.ts";
import { type LineNote, markLines } from "./lineage.ts";

export interface MarksHost {
  hasMoved: boolean;
  readonly height: number;
  /** The line of Before that stands where a line is scrolled to. */
  readonly currentLine: number;
  sectionsOf(side: Side): Section[];
  topOfLine(side: Side, line: number): number;
  lineBeside(side: Side, lineOfBefore: number): number | undefined;
  showLine(side: Side, line: number): void;
  unfoldInPlace(side: Side, lines: number[]): void;
}

export class DiffMarks {
  #lit: Trace | null = null;
  #litIndex = -1;
  #notes = new Map<number, LineNote>();

  constructor(
    private host: MarksHost,
    private views: Record<Side, EditorView>,
  ) {}

  /** Notes stand at lines of Before. Open ones open the folds around them. */
  markNotes(notes: Note[], areOpen: boolean) {
    if (notes.length === 0 && this.#notes.size === 0) return;
    this.#notes = new Map();
    for (const { line, diagnostic } of notes) {
      if (line === null) continue;
      const texts = new Set(this.#notes.get(line)?.text.split("\n")).add(diagnostic.message);
      this.#notes.set(line, { text: [...texts].join("\n"), isOpen: areOpen });
    }
    if (areOpen) this.host.unfoldInPlace("before", [...this.#notes.keys()]);
    this.#mark();
  }

  toggleNote(line: number) {
    const note = this.#notes.get(line);
    if (!note) return;
    this.#notes = new Map(this.#notes).set(line, { ...note, isOpen: !note.isOpen });
    this.#mark();
  }

  /** From the last, it goes on to the first. */
  scrollToNote(by: -1 | 1) {
    const lines = [...this.#notes.keys()].sort((a, b) => by * (a - b));
    const here = this.host.currentLine;
    this.#goTo("before", lines.find((own) => by * (own - here) > 0) ?? lines[0]);
  }

  markLit(lit: Trace | null) {
    this.#lit = lit;
    this.#litIndex = -1;
    this.#mark();
  }

  /** Goes to a lit binding, since kernels and new functions have nothing beside them. */
  showLit(lit: Trace) {
    const { host } = this;
    const side = lit.after.length > 0 ? "after" : "before";
    const earlier = lit.before.findLast(({ isBlock }) => !isBlock);
    const near = earlier && host.lineBeside(side, earlier.from);
    this.#litIndex = nearestBinding(lit[side], near ?? host.sectionsOf(side).at(-1)?.to ?? 0);
    const shown = lit[side][this.#litIndex];
    this.#goTo(side, shown?.from);
    if (!earlier || !shown) return;
    // Where both fit in view, the upper one leads.
    const gap = host.topOfLine(side, shown.from) - host.topOfLine("before", earlier.from);
    if (gap > 0 && gap < host.height / 2) this.#goTo("before", earlier.from);
  }

  /** Says where that is, since a kernel's name stands far above its blocks. */
  moveAmongLit(by: -1 | 1): string {
    const side = this.#lit?.after.length ? "after" : "before";
    const places = this.#lit?.[side] ?? [];
    this.#litIndex = (Math.max(this.#litIndex + by, -1) + places.length) % places.length;
    const line = places[this.#litIndex]?.from;
    if (line === undefined) return "";
    this.#goTo(side, line);
    const name = this.host.sectionsOf(side).find((own) => holdsLine(own, line))?.name;
    return `${this.#litIndex + 1} of ${places.length}${name ? `, in ${name}` : ""}`;
  }

  #goTo(side: Side, line: number | undefined) {
    this.host.hasMoved = true;
    if (line !== undefined) this.host.showLine(side, line);
  }

  #mark() {
    markLines(this.views.before, { lit: this.#lit?.before ?? [], notes: this.#notes });
    markLines(this.views.after, { lit: this.#lit?.after ?? [] });
  }
}
