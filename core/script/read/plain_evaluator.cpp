#include "core/script/read/detect_dialect.h"
#include "core/script/read/evaluator.h"
#include "core/script/script.h"

namespace relax::script {

Value PlainEvaluator::define_module(const python::Statement& /*definition*/,
                                    FunctionRef<Module()> read) {
  if (module)
    unsupported("a second module in one text is not supported; keep the one that you want");
  module = read();
  return {};
}

Value PlainEvaluator::define_function(const python::Statement& def, FunctionRef<Expr()> read) {
  if (!module) module.emplace();
  if (module->find(def.name)) fail_at(def.range, "there are two functions named ", def.name);
  module->set(def.name, read());
  return module->find(def.name);
}

Value PlainEvaluator::define_rewriter(const python::Statement& /*definition*/,
                                      FunctionRef<Module()> /*read*/) {
  fail("a rewriter is not a module");
}

Script read_script(std::string_view text) {
  Arena syntax;
  const python::Statements script = [&] {
    const ArenaScope scope(syntax);
    return python::parse_file(text, {});
  }();
  PlainEvaluator evaluator;
  evaluator.allow_work(text.size());
  evaluator.dialect = detect_dialect(text, script, evaluator.notes);
  evaluator.run(script);
  if (!evaluator.module) fail_at(SourceRange{}, no_module);
  return {std::move(*evaluator.module), evaluator.dialect, std::move(evaluator.notes)};
}

}  // namespace relax::script
