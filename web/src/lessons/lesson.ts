// Reads a lesson's Markdown. A pass's example is a lesson of one step. See docs/teaching.md.

import { type Input, inputOf, parseJson } from "../../../wasm/src/link/workspace.ts";
import { readView, type View } from "../state/view.ts";
import { everyToken, type ProseToken, tokensOf } from "./markdown.ts";

export const MAX_LESSON_BYTES = 2 ** 18;

/** The mode is the reader's choice, so a step leaves it alone. */
export type StepView = Omit<View, "mode">;

export interface LessonStep {
  /** Empty for what stands above the first `##`. */
  title: string;
  prose: ProseToken[];
  input: Input;
  view: StepView;
  /** The panes open at the first line that has this text, or with "" at the main change. */
  at: string;
}

export interface Lesson {
  title: string;
  steps: [LessonStep, ...LessonStep[]];
  /** Where each picture is loaded from, by the name that the text gives it. Null if from nowhere. */
  pictures: Map<string, string | null>;
}

/** The query parameter that opens a lesson, and its value. */
export interface LessonKey {
  kind: "lesson" | "example";
  name: string;
}

export interface NamedLesson extends Lesson {
  key: LessonKey;
  /** True where it came from the user's disk, so that no address opens it for anyone else. */
  isFromFile?: boolean;
}

export class LessonError extends Error {}

interface Section {
  title: string;
  tokens: ProseToken[];
}

/** `findPicture` gives the address of a picture that the text names, if it may be loaded. */
export function readLesson(
  markdown: string,
  findPicture: (name: string) => string | undefined = () => undefined,
): Lesson {
  const tokens = tokensOf(markdown.replace(/^\uFEFF/, "")).filter(({ type }) => type !== "space");
  const [heading, ...body] = tokens;
  if (heading?.type !== "heading" || heading.depth !== 1) {
    throw new LessonError('it must start with a title, such as "# Fusion"');
  }
  const steps: LessonStep[] = [];
  for (const section of sectionsOf(body)) steps.push(readStep(section, steps.at(-1)?.input));
  const [first, ...rest] = steps;
  if (!first) throw new LessonError("it has no steps");
  const pictures = new Map<string, string | null>();
  for (const token of everyToken(body)) {
    if (token.type !== "image") continue;
    const { href } = token;
    pictures.set(href, /^data:image\//i.test(href) ? href : (findPicture(href) ?? null));
  }
  return { title: heading.text, steps: [first, ...rest], pictures };
}

function sectionsOf(tokens: ProseToken[]): Section[] {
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

const BLOCK = /(?:^|\s)((?:second-)?(?:module|passes)|view)$/;

function readStep({ title, tokens }: Section, previous?: Input): LessonStep {
  const fail = (problem: string): never => {
    throw new LessonError(`${title ? `the step "${title}"` : "it"} ${problem}`);
  };
  const blocks = new Map<string, string>();
  const prose: ProseToken[] = [];
  for (const token of tokens) {
    const role = token.type === "code" && BLOCK.exec(token.lang ?? "")?.[1];
    if (!role) prose.push(token);
    else if (blocks.has(role)) fail(`has two ${role} blocks`);
    else blocks.set(role, token.text.trim() && `${token.text}\n`);
  }
  // A comparison lasts until a part brings a text of its own.
  const compared = [...blocks.keys()].every((role) => role === "view") ? previous : undefined;
  const input = inputOf({
    module: blocks.get("module") ?? previous?.module ?? fail('needs a "python module" block'),
    passes: blocks.get("passes") ?? previous?.passes ?? "",
    secondModule: blocks.get("second-module") ?? compared?.secondModule,
    secondPasses: blocks.get("second-passes") ?? compared?.secondPasses,
  });
  if (blocks.has("second-module") && blocks.has("second-passes")) {
    fail("has a second module and second passes; it can compare only one of the two");
  }
  return { title, prose, input, ...readStepView(blocks.get("view") ?? "{}", fail) };
}

/** Stricter than a link's view: an author should hear of a misspelt field. */
function readStepView(json: string, fail: (problem: string) => never) {
  const given = parseJson(json);
  if (given === undefined) fail("has a view that is not JSON");
  if (given?.constructor !== Object) fail("has a view that is not a JSON object");
  const { mode: _, ...view } = readView(given);
  const at: string = typeof Object(given).at === "string" ? Object(given).at : "";
  const understood: Record<string, unknown> = { ...view, at };
  for (const [field, value] of Object.entries(given)) {
    if (!Object.hasOwn(understood, field)) {
      fail(`has the view field "${field}"; the fields are ${Object.keys(understood).join(", ")}`);
    }
    if (understood[field] !== value) {
      fail(`cannot have ${JSON.stringify(value)} as its view's "${field}"`);
    }
  }
  return { view, at };
}
