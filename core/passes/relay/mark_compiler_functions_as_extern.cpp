// Says of each global Compiler function that its compiler has dealt with it, so that TVM keeps
// only its signature in mind and generates no code for it.
//
//   def @relu(%a, Compiler="dnnl", global_symbol="relu")    =>    def @relu(%a, Extern=1)

#include "core/passes/relay/compiler_functions.h"
#include "core/passes/relay/relay.h"

namespace relax::passes {

relay::Module mark_compiler_functions_as_extern(const relay::Module& module, PassContext& context,
                                                std::string_view compiler_filter) {
  const relay::Attributes marked{{"Extern", relay::AttributeValue::of_integer(1)}};
  relay::Module result = module;
  for (auto& [name, function] : result.definitions) {
    if (is_compiler_function(function, compiler_filter))
      function = with_attributes(function, marked);
  }
  if (result.definitions == module.definitions) {
    context.remark({}, cat("there is nothing to mark: no global function has ",
                           describe_filter(compiler_filter),
                           ". OutlineCompilerFunctions makes local ones global."));
  }
  return result;
}

}  // namespace relax::passes
