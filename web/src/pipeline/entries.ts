// The pipeline's text as a list of statements, and back. The text is the only state: the list is
// read from it after every change, and an edit to the list writes new text.

import type { SyntaxNode } from "@lezer/common";
import type { PassInfo, Range } from "../../../wasm/src/types.ts";
import { readCall } from "./call.ts";
import { parseExpression, parsePython, partsOf } from "./syntax.ts";

export interface Entry {
  /** One statement, without the comment marks that switch it off. */
  code: string;
  enabled: boolean;
  /** The comments and blank lines above it, which move with it. */
  above: string[];
  /** A comment at the end of its last line, or "". */
  remark: string;
  /** Where it was read from, for a statement that runs. */
  range?: Range;
}

export interface Pipeline {
  entries: Entry[];
  /** The comments after the last statement. */
  below: string[];
}

/** Null where the text has a syntax error, since its statements then have no sure bounds. */
export function readPipeline(text: string, passes: PassInfo[]): Pipeline | null {
  const root = parsePython(text);
  if (!root) return null;
  const pipeline: Pipeline = { entries: [], below: [] };
  let position = 0;

  const readCommentsUpTo = (end: number) => {
    const lines = text.slice(position, end).split("\n");
    const previous = pipeline.entries.at(-1);
    if (previous) previous.remark = /#.*/.exec(lines.shift() ?? "")?.[0] ?? "";
    if (!lines.at(-1)?.includes("#")) lines.pop();
    readComments(
      lines.map((line) => line.trim()),
      pipeline,
      passes,
    );
  };

  for (const { from, to } of statementsIn(root)) {
    readCommentsUpTo(from);
    const code = text.slice(from, to).trimEnd();
    position = from + code.length;
    append(pipeline, { code, enabled: true, remark: "", range: { from, to: position } });
  }
  readCommentsUpTo(text.length);
  return pipeline;
}

export function writePipeline({ entries, below }: Pipeline): string {
  const lines = entries.flatMap(({ code, enabled, above, remark }) => {
    const statement = remark ? `${code}  ${remark}` : code;
    return [...above, enabled ? statement : statement.replace(/^/gm, "# ")];
  });
  return [...lines, ...below].map((line) => `${line}\n`).join("");
}

/** `A(); B()` and `A, B` are two statements each. */
function statementsIn(node: SyntaxNode): SyntaxNode[] {
  if (node.name === "Comment") return [];
  const isGroup = ["Script", "StatementGroup", "ExpressionStatement"].includes(node.name);
  return isGroup ? partsOf(node).flatMap(statementsIn) : [node];
}

function append(pipeline: Pipeline, entry: Omit<Entry, "above">) {
  pipeline.entries.push({ ...entry, above: pipeline.below });
  pipeline.below = [];
}

/** Tells statements that are switched off from prose. */
function readComments(lines: string[], pipeline: Pipeline, passes: PassInfo[]) {
  const bare = lines.map((line) => line.replace(/^# ?/, ""));
  for (let start = 0; start < lines.length; ) {
    const end = endOfStatement(bare, start);
    const entry = /^\S/.test(bare[start] ?? "")
      ? readSwitchedOff(bare.slice(start, end).join("\n"), passes)
      : null;
    if (entry) append(pipeline, entry);
    else pipeline.below.push(lines[start] ?? "");
    start = entry ? end : start + 1;
  }
}

/** A statement goes on while a bracket is open, after a decorator, and through its indented body. */
function endOfStatement(lines: string[], start: number): number {
  let end = start;
  let depth = 0;
  const opensBody = /^(@|with\b|def\b|class\b)/.test(lines[start] ?? "");
  for (let index = start; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const isInBody = opensBody && !/^\S/.test(line);
    const continues = depth > 0 || lines[index - 1]?.startsWith("@") || isInBody;
    if (index > start && !continues) break;
    if (index === start || line) end = index + 1;
    const code = line.replace(/"[^"]*"|'[^']*'|#.*/g, "");
    depth += code.split(/[([{]/).length - code.split(/[)\]}]/).length;
  }
  return end;
}

const STATEMENT = /^(Call|Array)Expression$|^(With|Assign|Decorated|Import)Statement$|Definition$/;

function readSwitchedOff(text: string, passes: PassInfo[]): Omit<Entry, "above"> | null {
  const root = parsePython(text);
  const [statement, ...others] = root ? statementsIn(root) : [];
  if (statement?.from !== 0 || others.length > 0) return null;
  const code = text.slice(0, statement.to).trimEnd();
  if (!STATEMENT.test(statement.name) && !readCall(code, passes)) return null;
  return { code, enabled: false, remark: /#.*/s.exec(text.slice(code.length))?.[0] ?? "" };
}

export function added({ entries, below }: Pipeline, code: string): Pipeline {
  return { entries: [...entries, { code, enabled: true, above: below, remark: "" }], below: [] };
}

export function rewritten(pipeline: Pipeline, index: number, code: string): Pipeline {
  return replaced(pipeline, index, (entry) => ({ ...entry, code }));
}

export function toggled(pipeline: Pipeline, index: number): Pipeline {
  return replaced(pipeline, index, (entry) => {
    // A bare name in a comment could be read back as prose.
    const isBare = /^(VariableName|MemberExpression)$/.test(
      parseExpression(entry.code)?.name ?? "",
    );
    return { ...entry, code: isBare ? `${entry.code}()` : entry.code, enabled: !entry.enabled };
  });
}

export function moved(pipeline: Pipeline, from: number, to: number): Pipeline {
  const entries = [...pipeline.entries];
  entries.splice(to, 0, ...entries.splice(from, 1));
  return { ...pipeline, entries };
}

/** The statement goes; the comments around it stay. */
export function removed(pipeline: Pipeline, index: number): Pipeline {
  const entries = [...pipeline.entries];
  const comments = entries
    .splice(index, 1)
    .flatMap(({ above, remark }) => (remark ? [...above, remark] : above));
  if (index === entries.length) return { entries, below: [...comments, ...pipeline.below] };
  return replaced({ ...pipeline, entries }, index, (next) => ({
    ...next,
    above: [...comments, ...next.above],
  }));
}

function replaced(pipeline: Pipeline, index: number, change: (entry: Entry) => Entry): Pipeline {
  const entries = pipeline.entries.map((entry, at) => (at === index ? change(entry) : entry));
  return { ...pipeline, entries };
}
