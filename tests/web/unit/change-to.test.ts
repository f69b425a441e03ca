import { EditorState } from "@codemirror/state";
import { expect, test } from "vitest";
import { changeTo } from "../../../web/src/editor/change-to.ts";

function touched(old: string, text: string) {
  const state = EditorState.create({ doc: old });
  const changes = changeTo(state, text);
  expect(changes.apply(state.doc).toString()).toBe(text);
  const parts: string[] = [];
  changes.iterChanges((from, to, _from, _to, added) =>
    parts.push(`${old.slice(from, to)}>${added}`),
  );
  return parts;
}

test("lines that changed far apart are touched alone", () => {
  const between = "same\n".repeat(5000);
  expect(touched(`f(a)\n${between}g(a)\n`, `f(b)\n${between}g(ab)\n`)).toEqual(["a>b", ">b"]);
  expect(touched(between, between)).toEqual([]);
});

test("any text becomes any other", () => {
  let seed = 1;
  const below = (limit: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const text = () =>
    Array.from({ length: below(6) }, () => ["\n", "b", "a".repeat(40)][below(3)]).join("");
  for (let round = 0; round < 500; round++) touched(text(), text());
});
