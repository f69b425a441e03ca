// A script that does on Apache TVM what the playground does.

import type { SyntaxNode, Tree } from "@lezer/common";
import { parser } from "@lezer/python";
import type { Language } from "../../../wasm/src/types.ts";
import type { Input } from "../core/service.ts";
import { childrenOf, partsOf } from "../pipeline/syntax.ts";
import { patternSections } from "./patterns-python.ts";
import { RELAY_ADAPTERS, RELAY_HEADING, RELAY_IMPORTS, relayModule } from "./relay-python.ts";

const IMPORTS = `from typing import TypeVar

import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T`;

/** Passes that we have and TVM 0.25 does not. */
export const NOT_IN_TVM = ["ApplyPassToFunction"];

/** Keeps a block whole, and keeps what follows on the line from becoming a statement. */
const NO_IMPORT = "pass ";

const GENERAL = ["Sequential", "PassContext", "PrintIR"];

/** Definitions for the passes that take data in a pipeline, and a callback in TVM. */
const ADAPTERS: Record<string, string> = {
  ...RELAY_ADAPTERS,
  Gradient: `def Gradient(func_name, require_grads=None, target_index=0):
    """TVM's pass takes variables, where the playground's takes their names."""
    def transform(module, _):
        by_name = {var.name_hint: var for var in relax.analysis.bound_vars(module[func_name])}
        names = [require_grads] if isinstance(require_grads, str) else require_grads
        wanted = None if names is None else [by_name[name] for name in names]
        return relax.transform.Gradient(func_name, wanted, target_index)(module)
    return tvm.transform.module_pass(transform, opt_level=0, name="Gradient")`,
  RunCodegen: `def RunCodegen(*args, **kwargs):
    """Where TVM was built without a back end, one that compiles nothing stands in for it."""
    def transform(module, _):
        for function in module.functions.values():
            name = function.attrs.get("Codegen")
            if name and not tvm.get_global_func(f"relax.ext.{name}", allow_missing=True):
                tvm.register_global_func(f"relax.ext.{name}", lambda *_: [])
        return relax.transform.RunCodegen(*args, **kwargs)(module)
    return tvm.transform.module_pass(transform, opt_level=0, name="RunCodegen")`,
  UpdateParamStructInfo: `def UpdateParamStructInfo(sinfo_func):
    """TVM's pass takes a callback, where the playground's takes a table by parameter name."""
    names = {name for annotation in sinfo_func.values() for name in annotation.get_symbolic_vars()}
    sizes = {name: tvm.tirx.Var(name, "int64") for name in names}
    types = {name: annotation.as_struct_info(sizes) for name, annotation in sinfo_func.items()}
    return relax.transform.UpdateParamStructInfo(lambda param: types.get(param.name_hint))`,
};

interface Options {
  language?: Language;
  passNames: string[];
  showMeta: boolean;
  /** Whether the core accepted both texts, and so found no other Python in them. */
  wasRead: boolean;
}

export function asPython(input: Input, options: Options): string {
  const { language = "relax", passNames, showMeta, wasRead } = options;
  const isRelay = language === "relay";
  let result = "mod";
  while (new RegExp(`\\b${result}\\b`).test(input.passes)) result += "_";
  const module = isRelay ? relayModule(input.module) : readModule(input.module);
  const pipeline = new PipelineWriter(input.passes, passNames, result, language);
  const passesTree = parser.parse(input.passes);
  const steps = pipeline.write(passesTree.topNode).trim();
  const isRead = wasRead && module.isRead && !hasError(passesTree);
  const used = [...pipeline.used];

  const heading = [
    isRelay
      ? RELAY_HEADING
      : "# For Apache TVM 0.25: pip install apache-tvm==0.25.0.post1 apache-tvm-ffi==0.1.12",
    ...used.filter((name) => NOT_IN_TVM.includes(name)).map((name) => `# TVM 0.25 has no ${name}.`),
    ...(isRead ? [] : ["# The playground has not accepted this text. Read it before you run it."]),
    isRelay ? RELAY_IMPORTS : IMPORTS,
  ];
  const print = isRelay
    ? `print(${result}.astext(show_meta_data=${showMeta ? "True" : "False"}))`
    : `print(${result}.script(${showMeta ? "show_meta=True" : ""}))`;
  const sections = [
    heading.join("\n"),
    module.code,
    ...(isRelay ? [] : patternSections(input.passes)),
    ...used.flatMap((name) => ADAPTERS[name] ?? []),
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
    const name = this.#source(node).replace(/^(tvm\.)?(rela[xy]\.)?(ir\.)?(transform\.)?/, "");
    if (!GENERAL.includes(name) && !this.passNames.includes(name)) return null;
    this.used.add(name);
    const home = GENERAL.includes(name) ? "tvm.transform." : `${this.language}.transform.`;
    const isCalled = node.nextSibling?.name === "ArgList";
    return `${name in ADAPTERS ? "" : home}${name}${isCalled ? "" : "()"}`;
  }
}
