import { expect, test } from "vitest";
import { readLesson } from "../../../web/src/lessons/lesson.ts";
import { everyToken, tokensOf } from "../../../web/src/lessons/markdown.ts";

const block = (role: string, text: string) => `\n~~~${role}\n${text}\n~~~\n`;
const start = `# Title\n## One${block("python module", "M")}`;

test("carries the module and the passes from step to step, but not the view", () => {
  const { title, steps } = readLesson(
    `# Title\r\nIntro\n## One${block("python module", "M")}${block("passes", "P")}` +
      `${block("json view", '{"step": 1}')}## Two${block("python", "## shown")}` +
      `## Three${block("python passes", "")}`,
  );
  expect(title).toBe("Title");
  expect(steps.map((step) => [step.title, step.input, step.view.step, step.prose.length])).toEqual([
    ["One", { module: "M\n", passes: "P\n" }, 1, 1],
    ["Two", { module: "M\n", passes: "P\n" }, "all", 1],
    ["Three", { module: "M\n", passes: "" }, "all", 0],
  ]);
});

test("carries a comparison on until a part has a text of its own", () => {
  const { steps } = readLesson(
    `${start}${block("python second-module", "N")}## Two${block("view", '{"at": "x"}')}` +
      `## Three${block("second-passes", "Q")}## Four${block("passes", "P")}`,
  );
  expect(steps.map(({ input, at }) => [input.secondModule, input.secondPasses, at])).toEqual([
    ["N\n", undefined, ""],
    ["N\n", undefined, "x"],
    [undefined, "Q\n", ""],
    [undefined, undefined, ""],
  ]);
});

test.for<[string, string[]]>([
  ["$a_1 * b_2$ and $$c$$", ["a_1 * b_2", "c"]],
  ["$5 or $10, $ 3 $", []],
  ["\\$a$ `$b$` $c `d$`", []],
  ["$$\na\n- b\n$$", ["\na\n- b\n"]],
])("finds the formulas in %j", ([text, formulas]) => {
  const tokens = everyToken(tokensOf(text));
  expect(tokens.flatMap((token) => (token.type === "formula" ? token.tex : []))).toEqual(formulas);
});

test.for([
  [start + block("second-module", "N") + block("second-passes", "Q"), "only one of the two"],
  [start + block("view", '{"at": 3}'), `cannot have 3 as its view's "at"`],
  ["", "must start with a title"],
  ["# Title", "has no steps"],
  ["# Title\n## One\nText", 'the step "One" needs a "python module" block'],
  [start + block("module", "N"), "has two module blocks"],
  [start + block("view", "{step: 1}"), "not JSON"],
  [start + block("view", "null"), "not a JSON object"],
  [start + block("view", '{"hidetypes": true}'), 'field "hidetypes"; the fields are step, '],
  [start + block("view", '{"step": "1"}'), `cannot have "1" as its view's "step"`],
])("says what is wrong with %j", ([markdown, message]) => {
  expect(() => readLesson(markdown)).toThrow(message);
});
