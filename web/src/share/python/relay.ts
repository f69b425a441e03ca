// How a script is spelled for Relay, which left TVM in 0.20.

import { calledIn, pythonString, type Release } from "./release.ts";

export const relayRelease: Release = {
  heading: "For Apache TVM 0.15 to 0.19, the last releases with Relay.",
  imports: () => "import re\n\nimport tvm\nfrom tvm import relay",
  module({ text, error }, variable, _, lacks) {
    if (error) lacks.add(`TVM may not read the module: ${error.message}.`);
    return `${variable} = relay.parse(${pythonString(text)})`;
  },
  helpers: (steps) => calledIn(steps, HELPERS),
  passName(name) {
    if (Object.hasOwn(HELPERS, name)) return name;
    return `${name === "PrintIR" ? "tvm" : "relay"}.transform.${name}`;
  },
  refusal: () => undefined,
  print: (showMeta) => `print(mod.astext(show_meta_data=${showMeta ? "True" : "False"}))`,
};

const HELPERS: Record<string, string> = {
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
