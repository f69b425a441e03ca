import { expect, test } from "vitest";
import { place, type Save, versionOf } from "../../../web/src/work/drafts/draft.ts";
import { patched, patchTo } from "../../../web/src/work/drafts/patch.ts";

const stored = { id: "a", name: "Mine", writer: "first", savedAt: 5, about: "" };
const save = (fields: Partial<Save>): Save => ({ ...stored, name: "", text: "", ...fields });

test.for<[string, Partial<Save>, object]>([
  ["its writer's earlier one", { savedAt: 6, id: "b" }, { id: "a", name: "Mine", savedAt: 6 }],
  ["nothing newer", { savedAt: 4 }, stored],
  [
    "what it was made from",
    { writer: "second", base: versionOf(stored) },
    { id: "a", name: "Mine" },
  ],
  ["nothing unseen", { writer: "second", base: "first-4" }, { id: "second-5", name: "Mine (2)" }],
  ["no other draft", { writer: "second", id: "b" }, { id: "b", name: "Draft 1" }],
])("a save replaces %s", ([, fields, expected]) => {
  expect(place(save(fields), [stored])).toMatchObject(expected);
});

test("a patch gives its text from each earlier one, and from that text itself", () => {
  const texts = Array.from({ length: 31 }, (_, count) => (count + 1).toString(2).slice(1));
  const wrong = texts.flatMap((text) =>
    texts.flatMap((first) =>
      texts.filter((second) => {
        const patch = patchTo(text, [first, second]);
        return [first, second, text].some((old) => patched(old, patch) !== text);
      }),
    ),
  );
  expect(wrong).toEqual([]);
  expect(patchTo("one two three", ["one three", "one t three"]).middle).toBe("wo t");
});
