// Reads a lesson's Markdown. A pass's example is a lesson of one step. See docs/teaching.md.

import { lexer, type MarkedToken, type Token } from "marked";
import { parseJson } from "../../../wasm/src/link/workspace.ts";
import type { Input } from "../core/service.ts";
import { readView, type View, viewFields } from "../state/view.ts";

export const MAX_LESSON_BYTES = 2 ** 18;

/** The mode is the reader's choice, so a step leaves it alone. */
export type StepView = Omit<View, "mode">;

export interface LessonStep {
  /** Empty for what stands above the first `##`. */
  title: string;
  prose: Token[];
  input: Input;
  view: StepView;
}

export interface Lesson {
  title: string;
  steps: [LessonStep, ...LessonStep[]];
}

export class LessonError extends Error {}

interface Section {
  title: string;
  tokens: MarkedToken[];
}

export function readLesson(markdown: string): Lesson {
  const tokens = lexer(markdown).filter(({ type }) => type !== "space") as MarkedToken[];
  const [heading, ...body] = tokens;
  if (heading?.type !== "heading" || heading.depth !== 1) {
    throw new LessonError('it must start with a title, such as "# Fusion"');
  }
  const steps: LessonStep[] = [];
  for (const section of sectionsOf(body)) steps.push(readStep(section, steps.at(-1)?.input));
  const [first, ...rest] = steps;
  if (!first) throw new LessonError("it has no steps");
  return { title: heading.text, steps: [first, ...rest] };
}

function sectionsOf(tokens: MarkedToken[]): Section[] {
  const sections: Section[] = [{ title: "", tokens: [] }];
  for (const token of tokens) {
    if (token.type === "heading" && token.depth === 2) {
      sections.push({ title: token.text, tokens: [] });
    } else {
      sections.at(-1)?.tokens.push(token);
    }
  }
  const [opening, first] = sections;
  if (!opening || (opening.tokens.length > 0 && !first)) return sections;
  // What stands above the first step introduces it.
  first?.tokens.unshift(...opening.tokens);
  return sections.slice(1);
}

function readStep({ title, tokens }: Section, previous?: Input): LessonStep {
  const fail = (problem: string): never => {
    throw new LessonError(`${title ? `the step "${title}"` : "it"} ${problem}`);
  };
  const blocks = new Map<string, string>();
  const prose: Token[] = [];
  for (const token of tokens) {
    const role =
      token.type === "code" && /(?:^|\s)(module|passes|view)$/.exec(token.lang ?? "")?.[1];
    if (!role) prose.push(token);
    else if (blocks.has(role)) fail(`has two ${role} blocks`);
    else blocks.set(role, token.text.trim() && `${token.text}\n`);
  }
  const input = {
    module: blocks.get("module") ?? previous?.module ?? fail('needs a "python module" block'),
    passes: blocks.get("passes") ?? previous?.passes ?? "",
  };
  return { title, prose, input, view: readStepView(blocks.get("view") ?? "{}", fail) };
}

/** Stricter than a link's view: an author should hear of a misspelt field. */
function readStepView(json: string, fail: (problem: string) => never): StepView {
  const given = parseJson(json);
  if (given === undefined) fail("has a view that is not JSON");
  if (given?.constructor !== Object) fail("has a view that is not a JSON object");
  const { mode: _, ...view } = readView(given);
  for (const [field, value] of Object.entries(given)) {
    if (!Object.hasOwn(view, field)) {
      const known = viewFields.filter((name) => name in view).join(", ");
      fail(`has the view field "${field}"; the fields are ${known}`);
    }
    if (view[field as keyof StepView] !== value) {
      fail(`cannot have ${JSON.stringify(value)} as its view's "${field}"`);
    }
  }
  return view;
}
