// Takes a pass that TVM has, and we do not, out of a pipeline's text.

import type { SyntaxNode } from "@lezer/common";
import { parsePython } from "./syntax.ts";

/** The pass or the named pipeline that an error of the core's refuses, if it refuses one. */
export function refusedPass(message: string): string | null {
  const found =
    /^the (?:pass|pipeline) ([\w.]+) is not supported/.exec(message) ??
    /^([\w.]+) is not supported; list the passes/.exec(message);
  return found?.[1] ?? null;
}

export const canLeaveOut = (text: string, name: string) => withoutFirstUse(text, name) !== null;

export function withoutPass(text: string, name: string): string {
  let rest = text;
  for (let next: string | null = text; next !== null; next = withoutFirstUse(rest, name))
    rest = next;
  return rest;
}

function withoutFirstUse(text: string, name: string): string | null {
  for (const cursor = parsePython(text)?.cursor(); cursor?.next(); ) {
    const shorter = isUse(text, cursor.node, name) ? leftOut(text, cursor.node) : null;
    if (shorter !== null) return shorter;
  }
  return null;
}

function isUse(text: string, node: SyntaxNode, name: string): boolean {
  const source = ({ from, to }: SyntaxNode) => text.slice(from, to);
  const callee = node.name === "CallExpression" ? node.firstChild : node;
  if (callee?.name !== "VariableName" && callee?.name !== "MemberExpression") return false;
  const isNamed = (wanted: string) => `.${source(callee)}`.endsWith(`.${wanted}`);
  return isNamed(name) || (isNamed("get_pipeline") && source(node).includes(name));
}

const LISTS = ["ArrayExpression", "TupleExpression", "ExpressionStatement"];

function leftOut(text: string, node: SyntaxNode): string | null {
  const { from, to, parent, prevSibling: previous, nextSibling: next } = node;
  const replaced = (start: number, end: number, words: string) =>
    text.slice(0, start) + words + text.slice(end);
  // A variable must still hold a pass, and an empty sequence is one.
  if (previous?.name === "AssignOp") return replaced(from, to, "Sequential([])");
  if (!LISTS.includes(parent?.name ?? "")) return null;
  if (next?.name === "," && next.nextSibling) return replaced(from, next.nextSibling.from, "");
  if (previous?.name === ",") return replaced(previous.to, next?.name === "," ? next.to : to, "");
  if (parent?.name !== "ExpressionStatement") return replaced(from, to, "");

  // As a comment it stays in the list, switched off. A block or a shared line needs a statement.
  const code = text.slice(from, parent.to).trimEnd();
  const words = parent.parent?.type.isTop ? code.replace(/^/gm, "# ") : "pass";
  return replaced(from, from + code.length, words);
}
