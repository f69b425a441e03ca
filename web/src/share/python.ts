// A script that does on Apache TVM what the playground does.

import type { SyntaxNode, Tree } from "@lezer/common";
import { parser } from "@lezer/python";
import type { Dialect, Language } from "../../../wasm/src/types.ts";
import type { BareModule, Input } from "../core/service.ts";
import { childrenOf, partsOf } from "../pipeline/syntax.ts";
import { patternSections } from "./patterns-python.ts";
import {
  adaptersFor,
  headingFor,
  importsFor,
  needsSourceString,
  RENAMED,
} from "./python-dialects.ts";
import { RELAY_ADAPTERS, RELAY_HEADING, RELAY_IMPORTS, relayModule } from "./relay-python.ts";

/** Passes that we have and TVM 0.25 does not. */
export const NOT_IN_TVM = ["ApplyPassToFunction"];

/** Keeps a block whole, and keeps what follows on the line from becoming a statement. */
const NO_IMPORT = "pass ";

const GENERAL = ["Sequential", "PassContext", "PrintIR"];

interface Options {
  language?: Language;
  dialect?: Dialect;
  /** In that dialect, to stand for a text that TVM could not run as it is. */
  bareModule?: BareModule | null;
  passNames: string[];
  showMeta: boolean;
  /** Whether the core accepted both texts, and so found no other Python in them. */
  wasRead: boolean;
}

/** Whether the text is free of markup, such as fences, prompts, colours and curly quotes. */
export const isPlainPython = (text: string) =>
  !/[^\n\t -~]/.test(text.replace(/#.*/g, "")) && readModule(text).isRead;

export function asPython(input: Input, options: Options): string {
  const {
    language = "relax",
    dialect = "0.25",
    bareModule,
    passNames,
    showMeta,
    wasRead,
  } = options;
  const isRelay = language === "relay";
  let result = "mod";
  while (new RegExp(`\\b${result}\\b`).test(input.passes)) result += "_";
  const text = bareModule?.text ?? input.module;
  const readRelax = bareModule && needsSourceString(text, dialect) ? fromSource : readModule;
  const module = isRelay ? relayModule(text) : readRelax(text);
  const adapters = { ...RELAY_ADAPTERS, ...adaptersFor(dialect) };
  const pipeline = new PipelineWriter(input.passes, passNames, result, language, adapters);
  const passesTree = parser.parse(input.passes);
  const steps = pipeline.write(passesTree.topNode).trim();
  const isRead = wasRead && module.isRead && !hasError(passesTree);
  const used = [...pipeline.used];
  const lacking = dialect < "0.25" ? [] : used.filter((name) => NOT_IN_TVM.includes(name));
  const problem = bareModule?.problem;

  const heading = [
    isRelay ? RELAY_HEADING : headingFor(dialect),
    ...lacking.map((name) => `# TVM ${dialect} has no ${name}.`),
    ...(problem ? [`# The module is not complete: ${problem.replace(/[\s\p{Cc}]+/gu, " ")}.`] : []),
    ...(isRead ? [] : ["# The playground has not accepted this text. Read it before you run it."]),
    isRelay ? RELAY_IMPORTS : importsFor(dialect, `${module.code}\n${steps}`),
  ];
  const print = isRelay
    ? `print(${result}.astext(show_meta_data=${showMeta ? "True" : "False"}))`
    : `print(${result}.script(${showMeta ? "show_meta=True" : ""}))`;
  const sections = [
    heading.join("\n"),
    module.code,
    ...(isRelay ? [] : patternSections(input.passes)),
    ...used.flatMap((name) => adapters[name] ?? []),
    [`${result} = ${module.value}`, steps, print].filter(Boolean).join("\n"),
  ];
  return `${sections.join("\n\n\n")}\n`;
}

/** The module's code, and an expression for its IRModule. */
function readModule(written: string): { code: string; value: string; isRead: boolean } {
  const indent = /^[ \t]*(?=[^\s#])/m.exec(written)?.[0] ?? "";
  const text = written.replace(new RegExp(`^${indent}`, "gm"), "");
  const tree = parser.parse(text);
  const root = tree.topNode;
  const named = (kind: string) =>
    root
      .getChildren("DecoratedStatement")
      .flatMap((statement) => statement.getChild(kind)?.getChild("VariableName") ?? [])
      .map(({ from, to }) => text.slice(from, to));
  const functions = named("FunctionDefinition").map((name) => `"${name}": ${name}`);
  return {
    code: withoutImports(text, tree).trim(),
    isRead: !hasError(tree),
    value: named("ClassDefinition")[0] ?? `tvm.IRModule({${functions.join(", ")}})`,
  };
}

function fromSource(printed: string): ReturnType<typeof readModule> {
  const quoted = printed.trim().replace(/\\|'(?='')/g, "\\$&");
  const value =
    'tvm.script.from_source(SOURCE, {"tvm": tvm, "TypeVar": TypeVar, "I": I, "R": R, "T": T})';
  return { code: `SOURCE = '''\n${quoted}\n'''`, value, isRead: true };
}

function hasError(tree: Tree): boolean {
  const cursor = tree.cursor();
  while (cursor.next()) if (cursor.type.isError) return true;
  return false;
}

/** The core ignores imports, which may be another version's; the script brings its own. */
function withoutImports(text: string, tree: Tree): string {
  let written = "";
  let position = 0;
  tree.iterate({
    enter({ name, from, to, node }) {
      if (name !== "ImportStatement") return;
      const standsAlone = node.parent?.type.isTop && /^[ \t]*(#|\n|$)/.test(text.slice(to));
      written += text.slice(position, from) + (standsAlone ? "" : NO_IMPORT);
      position = to;
    },
  });
  return written + text.slice(position);
}

/** A node's text with each child rewritten, and what lies between them kept. */
function spliced(text: string, node: SyntaxNode, rewrite: (child: SyntaxNode) => string): string {
  let written = "";
  let position = node.from;
  for (const child of childrenOf(node)) {
    written += text.slice(position, child.from) + rewrite(child);
    position = child.to;
  }
  return written + text.slice(position, node.to);
}

const SEQUENCES = ["ArrayExpression", "TupleExpression", "ParenthesizedExpression"];

/** Gives each pass its full name and its parentheses, and applies those that stand alone. */
class PipelineWriter {
  readonly used = new Set<string>();
  /** The items of the variables that hold several passes. */
  #lengths = new Map<string, number>();

  constructor(
    private text: string,
    private passNames: string[],
    private result: string,
    private language: Language,
    private adapters: Record<string, string>,
  ) {}

  write(node: SyntaxNode): string {
    if (node.name === "ImportStatement") return NO_IMPORT;
    if (node.name === "DecoratedStatement") return this.#source(node);
    if (node.name === "ExpressionStatement") return this.#applications(node);
    if (node.name === "AssignStatement") this.#noteSequence(node);
    return this.#pass(node) ?? spliced(this.text, node, (child) => this.write(child));
  }

  #source = ({ from, to }: SyntaxNode) => this.text.slice(from, to);

  #applications(statement: SyntaxNode): string {
    if (statement.firstChild?.name === "String") return this.#source(statement);
    const before = this.text.slice(this.text.lastIndexOf("\n", statement.from) + 1, statement.from);
    const separator = before.trim() === "" ? `\n${before}` : "; ";
    const steps = this.#items(statement).map((pass) => `${this.result} = ${pass}(${this.result})`);
    return steps.join(separator) || "pass";
  }

  #items(node: SyntaxNode): string[] {
    if (node.name === "Comment") return [];
    if (node.name === "ExpressionStatement" || SEQUENCES.includes(node.name)) {
      return partsOf(node).flatMap((part) => this.#items(part));
    }
    const length = this.#lengths.get(this.#source(node));
    if (node.name === "BinaryExpression") return [`(${this.write(node)})`];
    if (length === undefined) return [this.write(node)];
    return Array.from({ length }, (_, index) => `${this.#source(node)}[${index}]`);
  }

  #noteSequence(assignment: SyntaxNode) {
    const [target, operator, ...values] = partsOf(assignment);
    const [value] = values;
    if (!target || !value || operator?.name !== "AssignOp") return;
    const isDisplay = value.name === "ArrayExpression" || value.name === "TupleExpression";
    const items = values.length > 1 ? values : isDisplay ? partsOf(value) : null;
    const length = items?.filter(({ name }) => name !== "Comment").length;
    if (length === undefined) this.#lengths.delete(this.#source(target));
    else this.#lengths.set(this.#source(target), length);
  }

  /** Null unless the node names a pass. */
  #pass(node: SyntaxNode): string | null {
    if (node.name !== "VariableName" && node.name !== "MemberExpression") return null;
    const written = this.#source(node).replace(/^(tvm\.)?(rela[xy]\.)?(ir\.)?(transform\.)?/, "");
    const name = Object.hasOwn(RENAMED, written) ? (RENAMED[written] as string) : written;
    if (!GENERAL.includes(name) && !this.passNames.includes(name)) return null;
    this.used.add(name);
    const own = name === "get_pipeline" ? "relax." : `${this.language}.transform.`;
    const home = GENERAL.includes(name) ? "tvm.transform." : own;
    const isCalled = node.nextSibling?.name === "ArgList";
    return `${name in this.adapters ? "" : home}${name}${isCalled ? "" : "()"}`;
  }
}
