#include "core/driver/pipeline/definitions.h"

#include "core/builder/shared_origins.h"
#include "core/passes/rewriting/rewriter_class.h"
#include "core/script/patterns/language.h"
#include "core/script/read/functions.h"
#include "core/support/limits.h"

namespace relax {
namespace {

using passes::RewriterClass;

// Shared, since each `|` of a long chain lists all that came before it.
using Rewriters = std::vector<std::shared_ptr<const RewriterClass>>;

// One rewriter, or several joined by `|`.
struct RewriterObject : PassObject {
  RewriterObject(const Rewriters& rewriters, std::string name) : rewriters(rewriters) {
    if (rewriters.size() > limits::pipeline_passes)
      fail("this is past the limit of ", limits::pipeline_passes, " rewriters");
    pass.name = std::move(name);
    pass.transform = passes::Rewriting{rewriters};
  }

  Rewriters rewriters;
};

// Such as `@tvm.transform.module_pass(opt_level=0)`.
void refuse_python_pass(const script::Evaluator& pipeline, const python::Statement& definition) {
  for (const python::Node* decorator : definition.decorators) {
    if (!pipeline.callee_of(decorator).ends_with("_pass")) continue;
    unsupported_at(decorator->range,
                   "a pass in Python is not supported, since the text is never run; write it as an "
                   "@R.rewriter, or define it through the JavaScript or C++ API");
  }
}

}  // namespace

script::Value read_definition(const script::Evaluator& pipeline, const python::Statement& def) {
  refuse_python_pass(pipeline, def);
  script::Evaluator evaluator;
  evaluator.names = pipeline.names;
  const auto decoration = decoration_of(evaluator, def);
  if (!decoration || !decoration->is_kernel)
    unsupported(
        "this function is not supported in a pipeline, whose `def`s are @T.prim_func kernels");
  // Origins are places in the module's text.
  return map_origins(read_kernel(evaluator, def, *decoration), [](Origins) { return Origins(); });
}

std::unique_ptr<Object> read_rewriter(const script::Evaluator& pipeline,
                                      const python::Statement& definition) {
  refuse_python_pass(pipeline, definition);
  if (definition.decorators.size() != 1 ||
      pipeline.path_of(definition.decorators[0]) != "R.rewriter")
    unsupported(
        "this class is not supported in a pipeline, whose classes have the decorator @R.rewriter");
  const RewriterClass rewriter{definition.name, script::read_class_body(pipeline, definition)};
  passes::check_rewriter(rewriter);
  return std::make_unique<RewriterObject>(Rewriters{std::make_shared<RewriterClass>(rewriter)},
                                          std::string(rewriter.name));
}

std::unique_ptr<Object> derive_object(script::Evaluator& pipeline, const script::Value& owner,
                                      script::Arguments& arguments) {
  if (const auto* object = owner.as_object<dpl::PatternObject>())
    return std::make_unique<dpl::PatternObject>(use_pattern(object->pattern, arguments, pipeline));
  const auto* left = owner.as_object<RewriterObject>();
  if (!left || arguments.callee() != "|") return nullptr;
  const script::Value other = arguments.required("other");
  const auto* right = other.as_object<RewriterObject>();
  if (!right) other.fail_expecting("a rewriter");
  Rewriters both = left->rewriters;
  both.insert(both.end(), right->rewriters.begin(), right->rewriters.end());
  return std::make_unique<RewriterObject>(both, cat(left->pass.name, " | ", right->pass.name));
}

}  // namespace relax
