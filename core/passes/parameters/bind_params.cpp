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
#include "core/passes/parameters/parameters.h"

namespace relax::passes {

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
      context.warn(before->origins, cat(name, " is ", wanted, ", but is given ", value->sinfo));
  }
  Module result = module;
  result.set(function, substitute(before, constants, sizes));
  return result;
}

}  // namespace relax::passes
