// @R.rewriter classes, as passes.

#include "core/library/bindings.h"
#include "core/passes/rewriting/rewriter_class.h"
#include "core/support/limits.h"

namespace relax::library {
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

  std::string_view python_class() const override { return "tvm.relax.dpl.PatternMatchingRewriter"; }

  Rewriters rewriters;
};

Value pass_of(const RewriterClass& rewriter) {
  passes::check_rewriter(rewriter);
  return script::new_object<RewriterObject>(Rewriters{std::make_shared<RewriterClass>(rewriter)},
                                            std::string(rewriter.name));
}

Value either(Arguments& a) {
  const Values given = a.rest();
  if (given.size() != 3 || given[0].to_text() != "|") return a.python.not_implemented;
  Rewriters both;
  std::vector<std::string> names;
  for (const Value& operand : {given[1], given[2]}) {
    const auto* object = script::object_in<RewriterObject>(operand);
    if (!object) operand.fail_expecting("a rewriter");
    Host::of(a).used_passes.insert(object);
    both.insert(both.end(), object->rewriters.begin(), object->rewriters.end());
    names.push_back(object->pass.name);
  }
  a.python.spend(both.size());
  return script::new_object<RewriterObject>(both, join(names, " | "));
}

constexpr Member of_rewriter[] = {{"__operator__", either}};
constexpr python::Namespace namespaces[] = {
    python::type("tvm.relax.dpl.PatternMatchingRewriter", of_rewriter, "tvm.transform.Pass")};

}  // namespace

python::Namespaces rewriters() { return namespaces; }

Value Host::define_rewriter(const python::Statement& definition, FunctionRef<Module()> read) {
  const RewriterClass rewriter{definition.name, read()};
  return located(definition.range, [&] { return pass_of(rewriter); });
}

Value Host::call_path(const python::Path& path, Arguments& arguments) {
  const bool has_module =
      arguments.positional.size() == 1 && arguments.positional[0].as<ModuleObject>();
  if (path.text != "R.rewriter" || !has_module) return Evaluator::call_path(path, arguments);
  const ModuleObject& module = *arguments.positional[0].as<ModuleObject>();
  return pass_of({module.name.empty() ? "rewriter" : module.name, module.module()});
}

}  // namespace relax::library
