// One pass and its arguments, as the form reads and writes them.

import type { PassArgument, PassInfo } from "../../../wasm/src/types.ts";
import { childrenOf, parseExpression } from "./syntax.ts";

export interface Call {
  pass: PassInfo;
  /** As written, with any prefix such as `relax.transform.`. */
  callee: string;
  positional: string[];
  keywords: Map<string, string>;
}

/** Null where writing the call back could lose something, such as a comment or `*args`. */
export function readCall(code: string, passes: PassInfo[]): Call | null {
  const node = parseExpression(code);
  if (!node) return null;
  const list = node.name === "CallExpression" ? node.getChild("ArgList") : null;
  const callee = code.slice(0, list?.from).trim();
  const name = /^(?:\w+\.)*(\w+)$/.exec(callee)?.[1];
  const pass = passes.find((candidate) => candidate.name === name);
  if (!pass) return null;

  const call: Call = { pass, callee, positional: [], keywords: new Map() };
  let start = (list?.from ?? 0) + 1;
  for (const child of list ? childrenOf(list) : []) {
    if (child.name === "Comment") return null;
    if (child.name !== "," && child.name !== ")") continue;
    const written = code.slice(start, child.from).trim();
    start = child.to;
    const [, keyword, value = ""] = /^(\w+)\s*=(?!=)\s*(.*)$/s.exec(written) ?? [];
    if (written.startsWith("*") || (keyword && call.keywords.has(keyword))) return null;
    if (keyword) call.keywords.set(keyword, value);
    else if (written) call.positional.push(written);
  }
  return call;
}

export function writeArguments({ positional, keywords }: Call): string {
  return [...positional, ...[...keywords].map(([name, value]) => `${name}=${value}`)].join(", ");
}

export const writeCall = (call: Call) => `${call.callee}(${writeArguments(call)})`;

/** A call that gives each required argument its example value. */
export function startingCall(pass: PassInfo): string {
  const required = pass.arguments.filter((argument) => argument.default === null);
  return `${pass.name}(${required.map((argument) => argument.example).join(", ")})`;
}

/** The argument as written, or else its default. */
export function argumentValue(call: Call, argument: PassArgument): string | null {
  const position = call.pass.arguments.indexOf(argument);
  return call.positional[position] ?? call.keywords.get(argument.name) ?? argument.default;
}

export function withArgument(call: Call, argument: PassArgument, value: string): Call {
  const position = call.pass.arguments.indexOf(argument);
  const positional = [...call.positional];
  const keywords = new Map(call.keywords);
  if (position < positional.length) positional[position] = value;
  else if (value === argument.default) keywords.delete(argument.name);
  else keywords.set(argument.name, value);
  return { ...call, positional, keywords };
}
