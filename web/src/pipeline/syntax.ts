// Reads pipeline text as Python. Only its shape matters here; the core decides what it means.

import type { SyntaxNode } from "@lezer/common";
import { parser } from "@lezer/python";

const PUNCTUATION = new Set(["(", ")", "[", "]", ",", ";"]);

/** The tree's root, or null where the text has a syntax error. */
export function parsePython(text: string): SyntaxNode | null {
  const tree = parser.parse(text);
  for (const cursor = tree.cursor(); cursor.next(); ) {
    if (cursor.type.isError) return null;
  }
  return tree.topNode;
}

export function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

export function partsOf(node: SyntaxNode): SyntaxNode[] {
  return childrenOf(node).filter((child) => !PUNCTUATION.has(child.name));
}

/** The one expression that the text consists of, if it does. */
export function parseExpression(text: string): SyntaxNode | null {
  const statement = parsePython(text)?.firstChild;
  if (statement?.name !== "ExpressionStatement" || statement.nextSibling) return null;
  const expression = statement.firstChild;
  return expression && !expression.nextSibling ? expression : null;
}
