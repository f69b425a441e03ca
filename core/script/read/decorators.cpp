// @I.ir_module, @R.function, @T.prim_func and their kin, which hand a definition to its reader.

#include "core/script/read/functions.h"
#include "core/script/read/macros.h"

namespace relax::script {
namespace {

using Kind = Decoration::Kind;

constexpr std::pair<std::string_view, Kind> names[]{
    {"R.function", Kind::Function}, {"T.prim_func", Kind::Kernel},  {"Ts.prim_func", Kind::Kernel},
    {"I.ir_module", Kind::Module},  {"R.rewriter", Kind::Rewriter}, {"R.macro", Kind::RelaxMacro},
    {"T.inline", Kind::KernelMacro}};

std::optional<Decoration> read_options(const Evaluator& evaluator, Arguments& arguments) {
  const auto* entry =
      std::ranges::find(names, arguments.callee, &std::pair<std::string_view, Kind>::first);
  if (entry == std::end(names)) return std::nullopt;
  Decoration read;
  read.kind = entry->second;
  if (read.kind >= Kind::RelaxMacro) {
    read.is_hygienic = arguments.get("hygienic", true).to_bool();
    return read;
  }
  if (read.kind == Kind::Function) read.is_pure = arguments.get("pure", true).to_bool();
  if (read.kind <= Kind::Kernel) read.is_private = arguments.get("private", false).to_bool();
  read.check_well_formed = arguments.get("check_well_formed", true).to_bool();
  const bool has_blocks =
      evaluator.dialect < since::mutable_scalars || arguments.callee.starts_with(s_tir_namespace);
  if (read.kind != Kind::Function) read.is_s_tir = arguments.get("s_tir", has_blocks).to_bool();
  return read;
}

// With or without its parentheses.
std::optional<Decoration> decoration_in(Evaluator& evaluator, const Value& decorator) {
  if (const auto* decoration = decorator.as<Decoration>()) return *decoration;
  const auto* path = decorator.as<python::Path>();
  Arguments none(evaluator, path ? our_spelling(evaluator.dialect, path->text) : "");
  return read_options(evaluator, none);
}

}  // namespace

std::optional<Value> call_decorator(Evaluator& evaluator, Arguments& arguments) {
  const bool has_function =
      !arguments.positional.empty() && (arguments.positional[0].as<python::Function>() ||
                                        arguments.positional[0].as<python::Class>());
  const Value function = has_function ? arguments.required("func") : Value();
  const auto decoration = read_options(evaluator, arguments);
  if (!decoration) return std::nullopt;
  const Value decorator = make_object<Decoration>(*decoration);
  return has_function ? evaluator.call(decorator, {function}) : decorator;
}

Value Decoration::call(Arguments& arguments) {
  Evaluator& evaluator = Evaluator::of(arguments);
  const Value given = arguments.required("func");
  arguments.finish();
  if (kind == Kind::Module || kind == Kind::Rewriter)
    unsupported("this is not supported except as the first decorator above a class");
  auto& function = given.expect<python::Function>("a function");
  function.was_called = true;
  if (kind >= Kind::RelaxMacro) return make_object<Macro>(function, *this);
  return evaluator.define_function(function.def,
                                   [&] { return read_lone_function(evaluator, function, *this); });
}

std::optional<Decoration> decoration_of(Evaluator& evaluator, const python::Statement& def) {
  if (def.decorators.empty()) return std::nullopt;
  const auto decoration = decoration_in(evaluator, evaluator.evaluate(def.decorators.back()));
  if (def.decorators.size() > 1 || !decoration || decoration->kind == Kind::Module ||
      decoration->kind == Kind::Rewriter) {
    unsupported_at(def.decorators[0]->range,
                   "this decorator is not supported; a function has @R.function or @T.prim_func");
  }
  return decoration;
}

std::optional<Value> Evaluator::define_as_written(const python::Statement& definition,
                                                  const Value& decorator) {
  const auto decoration = definition.kind == python::Statement::Kind::Class
                              ? decoration_in(*this, decorator)
                              : std::nullopt;
  if (!decoration) return std::nullopt;
  const auto read = [&] { return read_class(*this, definition, *decoration); };
  if (decoration->kind == Kind::Rewriter) return define_rewriter(definition, read);
  if (decoration->kind != Kind::Module) fail("a module's class needs the decorator @I.ir_module");
  return define_module(definition, read);
}

}  // namespace relax::script
