// The parts of "Copy as Python" that differ from one release of TVM to the next.

import type { Dialect } from "../../../wasm/src/types.ts";

/** The wheels that scripts have been run on. A later `apache-tvm-ffi` does not load with them. */
const PINS: Partial<Record<Dialect, string>> = {
  "0.25": "apache-tvm==0.25.0.post1 apache-tvm-ffi==0.1.12",
  "0.27": "apache-tvm==0.27.0.post1 apache-tvm-ffi==0.1.14.post1",
};

export function headingFor(dialect: Dialect): string {
  const pins = PINS[dialect];
  return `# For Apache TVM ${dialect}${pins ? `: pip install ${pins}` : "."}`;
}

const tirPackage = (dialect: Dialect) => (dialect < "0.24" ? "tir" : "tirx");

/** `code` is the rest of the script. */
export const importsFor = (
  dialect: Dialect,
  code: string,
) => `${/\bmath\./.test(code) ? "import math\n" : ""}from typing import TypeVar

${/\bnp\./.test(code) ? "import numpy as np\n" : ""}import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import ${tirPackage(dialect)} as T`;

/** Spellings that we read in any dialect and TVM does not, each with the last release that does. */
const SPELLINGS: [RegExp, Dialect][] = [
  [/\bT\.(block|block_attr|var)\(|["']tir\./, "0.23"],
  [/@T\.prim_func(?!\(.*s_tir)/, "0.24"],
  [/\b(out_sinfo|sinfo_args)\b/, "0.25"],
];

/** Whether the text mixes no older spelling into those of the dialect that it was told to be in. */
export const isSpelledAs = (dialect: Dialect, text: string) =>
  SPELLINGS.every(([spelling, last]) => dialect <= last || !spelling.test(text));

/** The pass that is meant by another of its names. */
export const RENAMED: Record<string, string> = {
  UpdateParamType: "UpdateParamStructInfo",
  VMBuiltinLower: "LowerRuntimeBuiltin",
};

/** Definitions for the passes that take data in a pipeline, and objects or a callback in TVM. */
export function adaptersFor(dialect: Dialect): Record<string, string> {
  const hasTypes = dialect >= "0.26";
  const name = dialect >= "0.27" ? "name" : "name_hint";
  return {
    Gradient: `def Gradient(func_name, require_grads=None, target_index=0):
    """TVM's pass takes variables, where the playground's takes their names."""
    def transform(module, _):
        by_name = {var.${name}: var for var in relax.analysis.bound_vars(module[func_name])}
        names = [require_grads] if isinstance(require_grads, str) else require_grads
        wanted = None if names is None else [by_name[name] for name in names]
        return relax.transform.Gradient(func_name, wanted, target_index)(module)
    return tvm.transform.module_pass(transform, opt_level=0, name="Gradient")`,
    UpdateParamStructInfo: `def UpdateParamStructInfo(sinfo_func):
    """TVM's pass takes a callback, where the playground's takes a table by parameter name."""
    names = {name for annotation in sinfo_func.values() for name in annotation.get_symbolic_vars()}
    sizes = {name: tvm.${tirPackage(dialect)}.Var(name, "int64") for name in names}
    types = {name: annotation.${hasTypes ? "as_ty" : "as_struct_info"}(sizes) for name, annotation in sinfo_func.items()}
    return relax.transform.${hasTypes ? "UpdateParamType" : "UpdateParamStructInfo"}(lambda param: types.get(param.${name}))`,
  };
}

/** TVM 0.27 reads a kernel with symbolic sizes from a string, but not from a file. */
export function needsSourceString(printed: string, dialect: Dialect): boolean {
  return dialect === "0.27" && printed.includes("TypeVar(") && printed.includes("@T.prim_func");
}
