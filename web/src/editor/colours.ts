import { type EditorState, Facet, RangeSetBuilder, StateField } from "@codemirror/state";
import { Decoration, type EditorView } from "@codemirror/view";
import { openBlocks, SYNTAXES, type Syntax, tokensOf } from "./syntax.ts";
import { viewDecorations } from "./visible-lines.ts";

export const syntax = Facet.define<Syntax, Syntax>({
  combine: ([first]) => first ?? SYNTAXES.relax,
});

const blocksOf = (state: EditorState) => openBlocks(state.facet(syntax), state.doc.iterLines());

const blocks = StateField.define<string[]>({
  create: blocksOf,
  update: (value, { docChanged, startState, state }) =>
    docChanged || startState.facet(syntax) !== state.facet(syntax) ? blocksOf(state) : value,
});

/** A line is read from its start, which may be out of view. Past this, it is left plain. */
const COLOURED_LENGTH = 2 ** 17;

/** The tokens of a line up to `end`. */
export function tokensBefore(state: EditorState, end: number) {
  const { number, text, from } = state.doc.lineAt(end);
  const start = text.slice(0, Math.min(end - from, COLOURED_LENGTH));
  return tokensOf(state.facet(syntax), start, state.field(blocks)[number - 1]);
}

const marks = new Map<string, Decoration>();

function markFor(kind: string) {
  const mark = marks.get(kind) ?? Decoration.mark({ class: `code-${kind}` });
  marks.set(kind, mark);
  return mark;
}

function colour({ state, visibleRanges }: EditorView) {
  const builder = new RangeSetBuilder<Decoration>();
  for (const range of visibleRanges) {
    for (let at = range.from; at < range.to; ) {
      const line = state.doc.lineAt(at);
      for (const { from, to, kind } of tokensBefore(state, Math.min(line.to, range.to))) {
        const start = Math.max(at, line.from + from);
        if (start < line.from + to) builder.add(start, line.from + to, markFor(kind));
      }
      at = line.to + 1;
    }
  }
  return builder.finish();
}

export const colours = [blocks, viewDecorations(colour, (state) => [state.facet(syntax)])];
