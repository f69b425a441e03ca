import { Facet, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type EditorView } from "@codemirror/view";
import { endsInBlock, SYNTAXES, type Syntax, tokensOf } from "./syntax.ts";
import { viewDecorations } from "./visible-lines.ts";

export const syntax = Facet.define<Syntax, Syntax>({
  combine: ([first]) => first ?? SYNTAXES.relax,
});

/** How far above the view the start of a long string is looked for. */
const LOOK_BACK = 2 ** 16;

const marks = new Map<string, Decoration>();

function markFor(kind: string) {
  const mark = marks.get(kind) ?? Decoration.mark({ class: `code-${kind}` });
  marks.set(kind, mark);
  return mark;
}

function colour({ state, viewport, visibleRanges }: EditorView) {
  const own = state.facet(syntax);
  const builder = new RangeSetBuilder<Decoration>();
  let isInBlock = viewport.from < LOOK_BACK && endsInBlock(own, state.sliceDoc(0, viewport.from));
  for (const { from, to } of visibleRanges) {
    let start = from;
    for (const text of state.sliceDoc(from, to).split("\n")) {
      for (const token of tokensOf(own, text, isInBlock)) {
        builder.add(start + token.from, start + token.to, markFor(token.kind));
      }
      isInBlock = endsInBlock(own, text, isInBlock);
      start += text.length + 1;
    }
  }
  return builder.finish();
}

export const colours = viewDecorations(colour, (state) => [state.facet(syntax)]);
