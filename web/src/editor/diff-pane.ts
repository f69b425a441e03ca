// One side of the comparison: a read-only editor that marks, folds and pads its lines.

import { type Line, type RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { BlockType, Decoration, EditorView, WidgetType } from "@codemirror/view";
import type { Range } from "../../../wasm/src/types.ts";
import { type Lines, lineCount, type Side } from "../diff/align.ts";
import type { ShownRow } from "../diff/fold.ts";
import type { Column } from "../diff/level.ts";
import { store } from "../state/store.ts";
import { changeTo } from "./change-to.ts";
import { goToDefinition } from "./go-to-definition.ts";
import { hoverHelp } from "./help.ts";
import { moduleLanguage } from "./language.ts";
import { lineage } from "./lineage.ts";
import { promptColours } from "./prompt-colours.ts";
import { readOnlyCode } from "./setup.ts";
import { decorateVisibleLines } from "./visible-lines.ts";

const FOLD_HEIGHT = 24;
const STICKY_HEADER_HEIGHT = 32;

class FoldButton extends WidgetType {
  constructor(
    readonly lines: number,
    readonly open: () => void,
  ) {
    super();
  }
  override get estimatedHeight() {
    return FOLD_HEIGHT;
  }
  toDOM() {
    const button = document.createElement("button");
    button.className = "fold";
    button.style.height = `${FOLD_HEIGHT}px`;
    button.textContent = `Show ${this.lines} unchanged lines`;
    button.onclick = this.open;
    return button;
  }
}

class Padding extends WidgetType {
  constructor(readonly height: number) {
    super();
  }
  override get estimatedHeight() {
    return this.height;
  }
  override eq(other: Padding) {
    return other.height === this.height;
  }
  toDOM() {
    const padding = document.createElement("div");
    padding.className = "padding";
    padding.style.height = `${this.height}px`;
    return padding;
  }
}

function paddingOf(heights: Map<number, number>, doc: Text) {
  const widgets = [...heights].map(([line, height]) => {
    const widget = new Padding(height);
    return line < doc.lines
      ? Decoration.widget({ widget, block: true, side: -1 }).range(doc.line(line + 1).from)
      : Decoration.widget({ widget, block: true, side: 1 }).range(doc.length);
  });
  return Decoration.set(widgets);
}

/** A state field that is replaced whole by its effect. */
function slot<T>(initial: T) {
  const set = StateEffect.define<T>();
  const field = StateField.define<T>({
    create: () => initial,
    update: (value, { effects }) => effects.find((effect) => effect.is(set))?.value ?? value,
  });
  return { set, field };
}

const folds = slot<RangeSet<Decoration>>(Decoration.none);
const paddings = slot<RangeSet<Decoration>>(Decoration.none);
const rowByLine = slot<ShownRow[]>([]);
const changedWord = Decoration.mark({ class: "changed-word" });

export interface DiffPaneHost {
  changedWordsOf(row: ShownRow): Record<Side, Range[]>;
  openFold(row: ShownRow): void;
  showLine(side: Side, line: number): void;
  heightsChanged(): void;
}

export class DiffPane implements Column {
  readonly view: EditorView;
  #padding = new Map<number, number>();

  constructor(
    readonly side: Side,
    parent: HTMLElement,
    readonly host: DiffPaneHost,
  ) {
    this.view = new EditorView({
      parent,
      extensions: [
        readOnlyCode(`Module ${side}`),
        moduleLanguage(store.shownLanguage),
        promptColours,
        hoverHelp("module"),
        lineage(side),
        goToDefinition((line) => host.showLine(side, line)),
        EditorView.scrollMargins.of(() => ({ top: STICKY_HEADER_HEIGHT })),
        [folds.field, paddings.field, rowByLine.field],
        EditorView.decorations.from(folds.field),
        EditorView.decorations.from(paddings.field),
        decorateVisibleLines((line, view) => this.#marksOn(line, view)),
        EditorView.updateListener.of((update) => {
          if (update.heightChanged || update.viewportChanged) host.heightsChanged();
          if (update.selectionSet) this.#openFoldAt(update.state.selection.main);
        }),
      ],
    });
  }

  /** Padding is worth keeping where the rows are the same, since it will hardly change. */
  show(text: string, rows: ShownRow[], keepsPadding: boolean) {
    const changes = changeTo(this.view.state, text);
    const doc = changes.apply(this.view.state.doc);
    const folded = rows.filter((row) => row.kind === "folded").map((row) => this.#fold(row, doc));
    if (!keepsPadding) this.#padding = new Map();
    this.view.dispatch({
      changes,
      effects: [
        folds.set.of(Decoration.set(folded)),
        paddings.set.of(paddingOf(this.#padding, doc)),
        rowByLine.set.of(rows.flatMap((row) => Array(lineCount(row[this.side])).fill(row))),
      ],
    });
  }

  /** Puts blank space above lines, given as pixels by line. */
  pad(heights: Map<number, number>) {
    const isSame = ([line, height]: [number, number]) => this.#padding.get(line) === height;
    if (heights.size === this.#padding.size && [...heights].every(isSame)) return;
    this.#padding = heights;
    this.view.dispatch({ effects: paddings.set.of(paddingOf(heights, this.view.state.doc)) });
  }

  /** Without padding. Lines that have not been in view have an estimated height. */
  heightOf(lines: Lines): number {
    if (lineCount(lines) === 0) return 0;
    const { doc } = this.view.state;
    // Estimated lines can overlap, so heights add up only if each runs to the next line's top.
    const end =
      lines.to < doc.lines
        ? this.view.lineBlockAt(doc.line(lines.to + 1).from).top
        : this.#textBlock(lines.to - 1).bottom;
    return end - this.#textBlock(lines.from).top;
  }

  isDrawn(line: number): boolean {
    const { viewport, state } = this.view;
    const { from } = state.doc.line(Math.min(line + 1, state.doc.lines));
    return viewport.from <= from && from <= viewport.to;
  }

  #textBlock(line: number) {
    const block = this.view.lineBlockAt(this.view.state.doc.line(line + 1).from);
    if (!Array.isArray(block.type)) return block;
    return block.type.find(({ type }) => type === BlockType.Text || type === BlockType.WidgetRange);
  }

  #fold(row: ShownRow, doc: Text) {
    const lines = row[this.side];
    const widget = new FoldButton(lineCount(lines), () => {
      this.host.openFold(row);
      // The button is about to go, and the keyboard's place would go with it.
      this.view.dispatch({ selection: { anchor: doc.line(lines.from + 1).from } });
      this.view.focus();
    });
    return Decoration.replace({ widget, block: true }).range(
      doc.line(lines.from + 1).from,
      doc.line(lines.to).to,
    );
  }

  /** A search can land inside a fold. */
  #openFoldAt({ from, to }: Range) {
    const { state } = this.view;
    const line = state.doc.lineAt(from);
    const row = state.field(rowByLine.field)[line.number - 1];
    if (row?.kind === "folded" && from < to && to <= line.to) this.host.openFold(row);
  }

  #marksOn(line: Line, view: EditorView) {
    const row = view.state.field(rowByLine.field)[line.number - 1];
    if (row?.kind !== "edited" && row?.kind !== "replaced") return [];
    const words = row.kind === "edited" ? this.host.changedWordsOf(row)[this.side] : [];
    return [
      Decoration.line({ class: `changed-line ${row.kind}` }).range(line.from),
      ...words.map(({ from, to }) => changedWord.range(line.from + from, line.from + to)),
    ];
  }
}
