#include "core/script/read/evaluator.h"

#include "core/ir/vdevice.h"
#include "core/python/iteration.h"
#include "core/script/numpy/array.h"
#include "core/script/read/bindings.h"
#include "core/script/read/devices.h"
#include "core/script/read/functions.h"
#include "core/script/read/macros.h"
#include "core/script/read/unknown_names.h"
#include "core/support/limits.h"

namespace relax::script {
namespace {

using python::Node;
using python::Path;
using Kind = Node::Kind;

// What TVM prints leaves its imports in comments, and a paste often has none.
constexpr std::pair<std::string_view, std::string_view> usual_imports[]{
    {"R", "R"},      {"T", "T"},       {"Ts", "Ts"},
    {"I", "I"},      {"tvm", "tvm"},   {"relax", "tvm.relax"},
    {"np", "numpy"}, {"math", "math"}, {"TypeVar", "typing.TypeVar"}};

std::vector<python::Namespaces> with_tvmscript(std::vector<python::Namespaces> libraries) {
  const std::vector<python::Namespaces> own = tvmscript_namespaces();
  libraries.insert(libraries.begin(), own.begin(), own.end());
  return libraries;
}

bool is_tvmscript(std::string_view path) {
  return contains(std::array<std::string_view, 4>{"R", "T", "I", s_tir_namespace},
                  path.substr(0, path.find('.')));
}

Exprs operands_of(Expr expr) {
  if (const auto* call = expr->as<Call>()) {
    if (!call->callee) return call->args;
    std::vector<Expr> operands = call->args.to_vector();
    operands.insert(operands.begin(), call->callee);
    return operands;
  }
  if (const auto* item = expr->as<TupleItem>()) return {item->tuple};
  return expr->as<Tuple>() ? expr->as<Tuple>()->fields : Exprs();
}

Path* path_at(Evaluator& evaluator, const Node* node) {
  if (node->kind == Kind::Name) {
    const Value* value = evaluator.scope->find(node->text);
    return value ? value->as<Path>() : nullptr;
  }
  Path* owner = node->kind == Kind::Attribute ? path_at(evaluator, node->child(0)) : nullptr;
  return owner ? evaluator.attribute(owner, node->text).as<Path>() : nullptr;
}

}  // namespace

std::vector<python::Namespaces> tvmscript_namespaces() {
  return {node_classes(), node_members(),  node_operators(), node_subscripts(), package_names(),
          module_class(), numpy::making(), numpy::viewing(), numpy::computing()};
}

const Value* ReaderScope::find(std::string_view name) {
  const Value* value = names.find(name);
  if (!value) value = outer->find(name);
  const auto* model = value ? value->as<SizeModel>() : nullptr;
  if (!model) return value;
  if (!evaluator_.size_vars.contains(name))
    evaluator_.size_vars.set(Name(name), make_scalar(*model->var));
  size_ = *evaluator_.size_vars.find(name);
  return &size_;
}

Evaluator::Evaluator(std::vector<python::Namespaces> libraries)
    : Interpreter(with_tvmscript(std::move(libraries))) {
  for (const auto& [name, path] : usual_imports) scope->set(name, import_path(path));
}

void Evaluator::reading(std::shared_ptr<python::Scope> outer, FunctionRef<void()> read) {
  const auto nested = deeper();
  const ScopedValue<Reading> fresh(
      *this, Reading{.reader_scope = std::make_shared<ReaderScope>(*this, std::move(outer)),
                     .builder = Builder()});
  const ScopedValue inside(scope, reader_scope);
  try {
    read();
  } catch (const python::NeedsUnknown& error) {
    throw Diagnostic(error);  // A statement of TVMScript cannot be skipped.
  }
}

Evaluator::Unbound Evaluator::measure(Expr expr, unsigned above) {
  if (expr->sinfo) return {};
  if (const Unbound* known = unbound_.find(expr)) return *known;
  Unbound whole;
  for (const Expr operand : above < limits::nesting ? operands_of(expr) : Exprs()) {
    const Unbound part = measure(operand, above + 1);
    whole.depth = std::max(whole.depth, part.depth + 1);
    whole.nodes += part.nodes;
    if (above + whole.depth > limits::nesting || whole.nodes > limits::tree_nodes) {
      fail("this value is past the limit of ", limits::nesting, " levels and ", limits::tree_nodes,
           " items");
    }
  }
  if (above == 0) whole.range = place;
  return unbound_[expr] = whole;
}

void Evaluator::on_handle(const Value& value) {
  if (const auto* expr = value.as<Expr>()) measure(*expr, 0);
}

void Evaluator::bind_operands(Expr expr) {
  for (const Expr operand : operands_of(expr)) {
    // A field of a variable has its type already, but must be bound in its turn too.
    if (operand->sinfo && !operand->as<TupleItem>() && !operand->as<Tuple>()) continue;
    bind_operands(operand);
    located(value_or(unbound_, operand).range, [&] { open_builder().to_leaf(operand); });
  }
}

Expr Evaluator::normalize(Expr expr) {
  measure(expr, 0);
  bind_operands(expr);
  return open_builder().normalize(expr);
}

Value Evaluator::undefined_name(std::string_view name) {
  if (!scope->is_symbolic()) return Interpreter::undefined_name(name);
  if (const std::string_view* reason = out_of_scope.find(name)) fail(name, *reason);
  if (builder.module().find(name))
    fail(name, " is a function of the module; write cls.", name,
         " after `cls = Module`, using the name of its class");
  fail_on_unknown_name(name, reader_scope ? names().keys() : std::vector<std::string_view>());
}

Value Evaluator::missing_member(const Path& owner, std::string_view name) {
  if (!is_tvmscript(owner.text)) {
    if (owner.text == "tvm" && device_type_named(name)) return make_object<Path>(cat("tvm.", name));
    return Interpreter::missing_member(owner, name);
  }
  // Its own decorators say that the function has blocks.
  if (owner.text == s_tir_namespace)
    return name == "prim_func" || name == "function" ? make_object<Path>("Ts.prim_func")
                                                     : attribute(import_path("T"), name);
  return make_object<Path>(cat(owner.text, ".", name));
}

std::string_view Evaluator::path_of(const Node* node) {
  if (const Path* path = path_at(*this, node)) return our_spelling(dialect, path->text);
  return node->kind == Kind::Name && !scope->find(node->text) ? node->text : "";
}

bool Evaluator::calls(const Node* node, std::string_view path) {
  // The last word settles most cases.
  return node->kind == Kind::Call && path.ends_with(node->child(0)->text) &&
         path_of(node->child(0)) == path;
}

std::string_view Evaluator::callee_of(const Node* node) {
  return node->kind == Kind::Call ? path_of(node->child(0)) : "";
}

Attrs Evaluator::to_annotations(const Value& value) const {
  return map_each(value.to<Attrs>(), [&](NamedAttr entry) {
    if (dialect < since::tirx && entry.name.starts_with("tir."))
      entry.name = cat("tirx.", entry.name.substr(4));
    return entry;
  });
}

void Evaluator::respell(Arguments& arguments) const {
  for (Arguments::Keyword& keyword : arguments.keywords)
    keyword.name = our_spelling(dialect, keyword.name);
}

Arguments Evaluator::builtin_arguments(const Node* call, std::string_view callee) {
  Arguments arguments = Interpreter::arguments_of(call, callee);
  respell(arguments);
  return arguments;
}

std::optional<Value> Evaluator::call_as_written(const Value& callee, const Node* call) {
  if (const auto* path = callee.as<Path>())
    located(callee.range, [&] { reject_unknown_operator(path->text); });
  if (auto* macro = callee.as<Macro>()) return expand_macro(*this, *macro, call);
  return std::nullopt;
}

Value Evaluator::call_path(const Path& path, Arguments& arguments) {
  arguments.callee = our_spelling(dialect, path.text);
  respell(arguments);
  const auto spread = [&](Value& value) {
    if (value.object() && value.as<python::Iterator>())
      value = Value::list(all_items(*this, value));
  };
  std::ranges::for_each(arguments.positional, spread);
  std::ranges::for_each(arguments.keywords, spread, &Arguments::Keyword::value);
  try {
    const Value result = call_builtin(arguments);
    arguments.finish();
    return result;
  } catch (const python::NeedsUnknown& error) {
    if (reader_scope) throw;
    return error.unknown->standing_for({});
  }
}

Value Evaluator::call_builtin(Arguments& arguments) {
  const std::string_view name = arguments.callee;
  if (name == "R.emit") return open_builder().emit(arguments.required("value").to<Expr>());
  const bool is_plain = name.starts_with("T.") && !scope->is_symbolic();
  const ScopedValue whole(whole_dtype, is_plain ? dtypes::int32 : whole_dtype);
  auto result = name.starts_with("T.") ? call_tir_builtin(*this, arguments)
                                       : call_relax_builtin(*this, arguments);
  if (!result && call_in_kernel) result = call_in_kernel(arguments);
  if (!result) result = call_decorator(*this, arguments);
  if (!result) result = call_device_builtin(arguments);
  if (!result) fail_on_unknown_function(name);
  return *result;
}

void Evaluator::define_names(const Node* target, const Value& value,
                             FunctionRef<Value(std::string_view, const Value&)> define) {
  assign(target, value, [&](std::string_view name, const Value& part) {
    names().set(name, define(name, known(part)));
  });
}

}  // namespace relax::script
