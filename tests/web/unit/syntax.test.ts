import { expect, test } from "vitest";
import type { Language } from "../../../wasm/src/types.ts";
import { openBlocks, SYNTAXES, tokensOf } from "../../../web/src/editor/syntax.ts";

function coloured(text: string, language: Language = "relax") {
  const lines = text.split("\n");
  const open = openBlocks(SYNTAXES[language], lines);
  return lines.flatMap((line, at) =>
    tokensOf(SYNTAXES[language], line, open[at]).map(
      ({ from, to, kind }) => `${kind} ${line.slice(from, to)}`,
    ),
  );
}

test.for<[string, string[]]>([
  ["'''a\nif \"\"\"\nb''' if", ["string '''a", 'string if """', "string b'''", "keyword if"]],
  ['# """\nif', ['comment # """', "keyword if"]],
  ['\'"""\'\nif', ['string \'"""\'', "keyword if"]],
  ['"""a\\"""\nif', ['string """a\\"""', "string if"]],
  ['"a\\"#" #b', ['string "a\\"#"', "comment #b"]],
  [
    "try: raise\nexcept: yield",
    ["keyword try", "keyword raise", "keyword except", "keyword yield"],
  ],
  ["isé = Noneé @ x1", []],
  ["  @R.function\n1E-5", ["keyword @R.function", "number 1E-5"]],
])("colours the Python %j", ([text, tokens]) => {
  expect(coloured(text)).toEqual(tokens);
});

test("opens no comment of Relay's inside a string or another comment", () => {
  expect(coloured('"/*" // /*\nlet /* a\nb */ fn', "relay")).toEqual([
    'string "/*"',
    "comment // /*",
    "keyword let",
    "comment /* a",
    "comment b */",
    "keyword fn",
  ]);
});
