import { expect, test } from "vitest";
import { readLesson } from "../../../web/src/lessons/lesson.ts";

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

test.for([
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
