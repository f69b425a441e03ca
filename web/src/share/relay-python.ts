// The parts of "Copy as Python" that differ for Relay, which left TVM in 0.20.

export const RELAY_HEADING = "# For Apache TVM 0.15 to 0.19, the last releases with Relay.";

export const RELAY_IMPORTS = `import re

import tvm
from tvm import relay`;

export const RELAY_ADAPTERS: Record<string, string> = {
  InlineCompilerFunctionsBoundTo: `def InlineCompilerFunctionsBoundTo(global_vars):
    """TVM's pass takes the module's own variables, where the playground's takes their names."""

    def run(mod, _):
        found = [mod.get_global_var(name) for name in global_vars]
        return relay.transform.InlineCompilerFunctionsBoundTo(found)(mod)

    return tvm.transform.module_pass(run, opt_level=0, name="InlineCompilerFunctionsBoundTo")`,

  OutlineCompilerFunctions: `def OutlineCompilerFunctions(cache=None, compiler_filter=""):
    """TVM has this pass in C++ only, so this names the functions and outlines them by name."""

    def attribute(function, name):
        return function.attrs[name] if function.attrs and name in function.attrs.keys() else None

    def run(mod, _):
        taken = {var.name_hint for var in mod.get_global_vars()}
        values, names = {}, {}

        def note_let(node):
            if isinstance(node, relay.Let):
                values[node.var] = node.value

        def name_callee(node):
            callee = node.op if isinstance(node, relay.Call) else None
            while callee in values:
                callee = values[callee]
            compiler = isinstance(callee, relay.Function) and attribute(callee, "Compiler")
            if not compiler or compiler_filter not in ("", compiler):
                return
            equal = [name for other, name in names.items() if tvm.ir.structural_equal(other, callee)]
            name = stem = re.sub("[^A-Za-z0-9]", "_", compiler)
            count = 0
            while name in taken:
                count += 1
                name = f"{stem}_{count}"
            names[callee] = equal[0] if equal else name
            taken.add(names[callee])

        class Namer(relay.ExprMutator):
            def visit_function(self, fn):
                new = super().visit_function(fn)
                return new.with_attr("global_symbol", names[fn]) if fn in names else new

        for var, function in mod.functions.items():
            if not any(attribute(function, key) for key in ("Compiler", "Extern", "SkipOptimization")):
                relay.analysis.post_order_visit(function, note_let)
                relay.analysis.post_order_visit(function, name_callee)
                mod[var] = Namer().visit(function)
        outline = relay.transform.OutlineCompilerFunctionsWithExistingGlobalSymbols(compiler_filter)
        return outline(relay.transform.InferType()(mod))

    return tvm.transform.module_pass(run, opt_level=0, name="OutlineCompilerFunctions")`,
};

/** The module's text as a Python string, and an expression for its IRModule. */
export function relayModule(pasted: string): { code: string; value: string; isRead: boolean } {
  const written = /^ *```.*\n([\s\S]*?)^ *```/m.exec(pasted)?.[1] ?? pasted;
  const version = /^\s*#\[version/m.test(written) ? "" : '#[version = "0.0.5"]\n';
  const text = `${version}${written.trim()}\n`.replaceAll("\\", "\\\\").replace(/"(?="")/g, '\\"');
  const lacksValues = written.includes("meta[") && !written.includes("#[metadata]");
  const caveat =
    "# TVM cannot read this text without its #[metadata], which holds the constants.\n";
  return {
    code: `${lacksValues ? caveat : ""}RELAY_TEXT = """${text}"""`,
    value: /\bdef\s+@/.test(written)
      ? "relay.parse(RELAY_TEXT)"
      : "relay.transform.InferType()(tvm.IRModule.from_expr(relay.parse_expr(RELAY_TEXT)))",
    isRead: true,
  };
}
