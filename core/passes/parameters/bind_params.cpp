// Replaces parameters by constants, which puts a trained model's weights into the module.
//
//   def main(x, w):                      def main(x):
//       y = R.multiply(x, w)     =>          y = R.multiply(x, R.const(2.0))
//
// FoldConstant can then compute whatever depends only on them. A symbolic size in a parameter's
// type takes its value from the constant's shape.

#include "core/builder/substitution.h"
#include "core/builder/subtyping.h"
#include "core/ir/spelling.h"
#include "core/passes/cleaning/signatures.h"
#include "core/passes/parameters/parameters.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {

namespace {

// A constant is the same tensor on every call, so the function gets a copy of it to overwrite.
const Function* with_copies_of_overwritten(const Function* function, VarMap& constants,
                                           Aliasing& aliasing) {
  std::vector<const Var*> params;
  std::vector<Binding> copies;
  for (const Var* param : function->params) {
    if (!constants.contains(param) || !aliasing.is_overwritten(param)) {
      params.push_back(param);
      continue;
    }
    aliasing.tvm_differs(
        function->origins,
        cat("lets an in-place call overwrite the constant that it binds to ", param->name));
    const Expr copy = Builder().normalize(copy_of(constants.extract(param).mapped()));
    copies.push_back({param, copy, nullptr, function->origins});
  }
  if (copies.empty()) return function;
  Seq body = *function->body;
  std::vector<BindingBlock> blocks{{false, copies}};
  blocks.insert(blocks.end(), body.blocks.begin(), body.blocks.end());
  body.blocks = blocks;
  return make_function(params, make(body), function->result_sinfo(), function->is_pure(),
                       function->attrs, function->origins);
}

}  // namespace

Module bind_params(const Module& module, Name function, const std::vector<ParamValue>& values,
                   PassContext& context) {
  const auto* before = module.find_as<Function>(function);
  if (!before) {
    context.warn({}, cat("BindParams changed nothing: the module has no Relax function ", function,
                         did_you_mean(function, module.names())));
    return module;
  }
  std::unordered_map<std::string_view, std::vector<const Var*>> params;
  for (const Var* param : before->params) params[param->name].push_back(param);

  VarMap constants;
  ScalarMap sizes;
  for (const auto& [name, value] : values) {
    if (!params.contains(name)) {
      fail(function, " has no parameter ", name, "; it takes (",
           join(map_each(before->params, [](const Var* param) { return param->name; })), ")");
    }
    if (params[name].size() > 1) fail(function, " has several parameters named ", name);
    const Var* param = params[name][0];
    constants[param] = value;
    match_sizes(param->sinfo, value->sinfo, sizes);
    const StructInfo wanted = substitute(param->sinfo, sizes);
    if (fit(wanted, value->sinfo) == Fit::Never)
      fail_at(before->origins.first(), name, " is ", wanted, ", but is given ", value->sinfo);
  }
  const auto count_unbound = [&](const Var* input) { return constants.contains(input) ? 0 : 1; };
  const Attrs attrs = with_inputs_counted(before, count_unbound, context);
  ModuleMemory memory(module, context);
  Aliasing aliasing({memory, function, memory::Callers()}, before);
  const Function* copying = with_copies_of_overwritten(before, constants, aliasing);
  Module result = module;
  result.set(function, with_attrs(substitute(copying, constants, sizes), attrs));
  return with_copies_for_callers(module, result, context);
}

}  // namespace relax::passes
