#include "core/script/read/evaluator.h"

#include <array>
#include <charconv>
#include <cstdlib>

#include "core/analysis/uses.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
#include "core/script/read/devices.h"
#include "core/script/read/globals.h"
#include "core/script/read/inspection.h"
#include "core/script/read/libraries.h"
#include "core/script/read/macros.h"
#include "core/script/read/unknown_names.h"
#include "core/support/limits.h"

namespace relax::script {
namespace {

using python::Node;
using Kind = Node::Kind;

Value number_from(std::string_view written) {
  int64_t value = 0;
  const auto plain = std::from_chars(written.data(), written.data() + written.size(), value);
  if (plain.ptr == written.data() + written.size() && plain.ec == std::errc()) return value;

  std::string digits(written);
  std::erase(digits, '_');
  const char* end = digits.data() + digits.size();
  const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
  if (!is_hex && digits.find_first_of(".eE") != std::string::npos) {
    char* stop = nullptr;
    const double real = std::strtod(digits.c_str(), &stop);
    if (stop != end) fail("'", written, "' is not a number");
    return real;
  }
  const auto [stop, error] =
      std::from_chars(digits.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 10);
  if (error == std::errc::result_out_of_range)
    unsupported("an integer past 64 bits is not supported");
  if (stop != end || error != std::errc()) fail("'", written, "' is not a number");
  return value;
}

bool is_namespace(std::string_view name) {
  return name == "R" || our_namespace(name) == "T" || name == "I" || name == "tvm" ||
         name == "relax";
}

// `relax.op.add` and `relax.const` are what `R.add` and `R.const` stand for.
Name with_short_prefix(Name path) {
  if (path[0] == 'R' || path[0] == 'T') return path;
  const std::string_view name = path.starts_with("tvm.relax.") ? path.substr(4) : path;
  if (name.starts_with("relax.op.")) return cat("R.", name.substr(9));
  if (name == "relax.TensorStructInfo" || name == "relax.TensorType") return "R.Tensor";
  return name == "relax.const" ? Name("R.const") : path;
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

// Names let a few lines stand for a value of any depth and size, which literals alone cannot.
size_t check_extent(const Value& value, unsigned depth, size_t counted_so_far) {
  if (depth > limits::nesting || counted_so_far > limits::tree_nodes) {
    fail("this value is past the limit of ", limits::nesting, " levels and ", limits::tree_nodes,
         " items");
  }
  if (const auto* expr = value.as<Expr>(); expr && !(*expr)->sinfo) {  // Not yet bound.
    for (const Expr operand : operands_of(*expr))
      counted_so_far = check_extent(operand, depth + 1, counted_so_far + 1);
  }
  List<Value> parts;
  if (const auto* items = value.as<Items>()) parts = items->values;
  if (const auto* dict = value.as<Dict>()) parts = dict->values;
  for (const Value& part : parts)
    counted_so_far = check_extent(part, depth + 1, counted_so_far + 1);
  return counted_so_far;
}

}  // namespace

ScopedValue<unsigned> Evaluator::expanding() {
  if (expansion_depth_ >= limits::nesting)
    fail("macros and comprehensions here expand deeper than the limit of ", limits::nesting,
         " levels");
  count_expanded(1);
  return {expansion_depth_, expansion_depth_ + 1};
}

void Evaluator::count_expanded(size_t values) {
  if (values > limits::tree_nodes - expanded_values_)
    fail("macros and comprehensions here expand past the limit of ", limits::tree_nodes, " values");
  expanded_values_ += values;
}

Value Evaluator::evaluate(const Node* node) {
  const auto deeper = expansion_depth_ > 0 ? expanding() : ScopedValue(expansion_depth_, 0);
  Value value = located(node->range, [&] { return evaluate_unlocated(node); });
  value.range = node->range;
  // Lists that share their lists, as `*` makes them, are far larger than what has been counted.
  const auto holds_items = [](const Value& item) { return item.as<Items>() != nullptr; };
  if (const auto* items = value.as<Items>();
      items && node->kind != Kind::Name && std::ranges::any_of(items->values, holds_items))
    located(node->range, [&] { check_extent(value, 0, 0); });
  if (const auto* expr = value.as<Expr>(); expr && !(*expr)->sinfo)
    places_.try_add(*expr, node->range);
  return value;
}

void Evaluator::bind_operands(Expr expr) {
  for (const Expr operand : operands_of(expr)) {
    // A field of a variable has its type already, but must be bound in its turn too.
    if (operand->sinfo && !operand->as<TupleItem>() && !operand->as<Tuple>()) continue;
    bind_operands(operand);
    const SourceRange* place = places_.find(operand);
    located(place ? std::optional(*place) : std::nullopt, [&] { builder.to_leaf(operand); });
  }
}

Expr Evaluator::normalize(Expr expr) {
  bind_operands(expr);
  return builder.normalize(expr);
}

Value Evaluator::evaluate_unlocated(const Node* node) {
  switch (node->kind) {
    case Kind::Name:
      if (quoted_size_dtype_ && !is_namespace(node->text)) return free_name(node->text);
      if (const Value* value = names.find(node->text)) {
        if (const auto* unknown = value->as_object<UnknownValue>())
          throw Diagnostic(unknown->error);
        return *value;
      }
      return free_name(node->text);
    case Kind::Number: return number_from(node->text);
    case Kind::String: return Name(node->text);
    case Kind::Attribute:
      if (const Expr inspected = read_inspection(*this, node)) return inspected;
      return read_member(*this, evaluate(node->child(0)), node->text);
    case Kind::Call:
      // So that an error is placed here, and not where the same words first stood.
      return call(node->is_repeat() ? python::parse_expression(node->text, node->range) : node);
    case Kind::Subscript:
      if (const Expr inspected = read_inspection(*this, node)) return inspected;
      return subscript(node);
    case Kind::Tuple:
    case Kind::List: return Items{items(node->children), node->kind == Kind::List};
    case Kind::Dict: return dictionary(node);
    case Kind::Comprehension: {
      std::vector<Value> values;
      comprehend(node->child(0), node->children.slice(1, node->children.size()), values);
      return Items{values, true};
    }
    case Kind::Lambda: return Lambda{node};
    case Kind::Unary: {
      const Value value = operand(node->child(0));
      if (value.as<const Object*>()) return operate_on_object(value, node->text, {});
      return apply_unary(node->text, value);
    }
    case Kind::Binary: {
      const Value left = operand(node->child(0));
      const Value right = operand(node->child(1));
      if (left.as<const Object*>()) return operate_on_object(left, node->text, {right});
      return apply_binary(node->text, left, right, whole_dtype);
    }
    case Kind::Conditional: {
      const Value condition = evaluate(node->child(0));
      if (condition.is_number()) return evaluate(node->child(condition.to_bool() ? 1 : 2));
      const Scalar then_value = evaluate(node->child(1)).to_scalar(whole_dtype);
      return if_then_else(condition.to_scalar(), then_value,
                          evaluate(node->child(2)).to_scalar(whole_dtype));
    }
    default: fail("this is not a value by itself");
  }
}

// Where scalars are bare, arithmetic on a variable that holds one is scalar too.
Value Evaluator::operand(const Node* node) {
  const Value value = evaluate(node);
  const StructInfo type = value.as<Expr>() ? value.to_expr()->sinfo : nullptr;
  return dialect >= since::bare_scalars && type && type->value ? type->value : value;
}

Value Evaluator::free_name(std::string_view name) {
  if (name == "None") return {};
  if (name == "True" || name == "False") return name == "True";
  if (is_namespace(name)) return Path{our_namespace(name)};
  if (const Scalar* model = type_vars_.find(name); model || quoted_size_dtype_) {
    if (const Scalar* known = size_vars.find(name)) return *known;
    const Scalar var = model ? make_scalar(**model) : scalar_var(name, *quoted_size_dtype_);
    size_vars.set(Name(name), var);
    if (!names.contains(name)) names.set(Name(name), var);
    return var;
  }
  if (name == "math" || name == "np") return Path{name};
  if (const std::string_view* reason = out_of_scope.find(name)) fail(name, *reason);
  if (builder.module().find(name))
    fail(name, " is a function of the module; write cls.", name,
         " after `cls = Module`, using the name of its class");
  fail_on_unknown_name(name, names.keys());
}

std::string Evaluator::path_of(const Node* node) const {
  if (node->kind == Kind::Name)
    return names.contains(node->text) ? "" : std::string(our_namespace(node->text));
  if (node->kind != Kind::Attribute) return "";
  const std::string owner = path_of(node->child(0));
  return owner.empty() ? "" : std::string(our_spelling(dialect, cat(owner, ".", node->text)));
}

bool Evaluator::calls(const Node* node, std::string_view path) const {
  // The last word settles most cases, with no path built.
  return node->kind == Kind::Call && path.ends_with(node->child(0)->text) &&
         path_of(node->child(0)) == path;
}

std::string Evaluator::callee_of(const Node* node) const {
  return node->kind == Kind::Call ? path_of(node->child(0)) : "";
}

std::vector<Value> Evaluator::items(python::Nodes nodes) {
  std::vector<Value> values;
  values.reserve(nodes.size());
  for (const Node* node : nodes) {
    if (node->kind == Kind::Keyword) continue;
    if (node->kind != Kind::Starred) {
      values.push_back(evaluate(node));
      continue;
    }
    const List<Value> spread = sequence_in(evaluate(node->child(0)));
    count_expanded(spread.size());
    values.insert(values.end(), spread.begin(), spread.end());
  }
  return values;
}

void Evaluator::comprehend(const Node* item, python::Nodes clauses, std::vector<Value>& values) {
  const auto deeper = expanding();
  if (clauses.empty()) return values.push_back(evaluate(item));
  for (const Value& element : sequence_in(evaluate(clauses[1]))) {
    const auto scope = names.scope();
    assign(clauses[0], element);
    if (!clauses[2] || evaluate(clauses[2]).to_bool())
      comprehend(item, clauses.slice(3, clauses.size()), values);
  }
}

Value Evaluator::dictionary(const Node* node) {
  std::vector<Name> keys;
  std::vector<Value> values;
  std::unordered_map<std::string_view, size_t> positions;
  for (size_t i = 0; i < node->children.size(); i += 2) {
    const Value key = evaluate(node->child(i));
    if (key.as<Scalar>())
      unsupported_at(key.range, "a dictionary whose keys are not strings is not supported");
    Name name = key.to_string();
    if (dialect < since::tirx && name.starts_with("tir.")) name = cat("tirx.", name.substr(4));
    const auto [position, added] = positions.try_emplace(name, keys.size());
    if (added) {
      keys.push_back(name);
      values.emplace_back();
    }
    values[position->second] = evaluate(node->child(i + 1));
  }
  return Dict{keys, values};
}

Arguments Evaluator::arguments_of(const Node* call, std::string_view callee) {
  if (call->kind != Kind::Call) return {callee, {}, {}};
  const python::Nodes nodes = call->children.slice(1, call->children.size());
  std::vector<Value> positional = items(nodes);
  std::vector<Arguments::Keyword> keywords;
  for (const Node* node : nodes) {
    if (node->kind != Kind::Keyword) continue;
    const Value value = evaluate(node->child(0));
    if (!node->text.empty()) {
      keywords.push_back({our_spelling(dialect, node->text), value, node->range});
      continue;
    }
    const auto* spread = value.as<Dict>();
    if (!spread) value.fail_expecting("a dictionary");
    for (size_t i = 0; i < spread->keys.size(); ++i)
      keywords.push_back({spread->keys[i], spread->values[i], node->range});
  }
  return {callee, std::move(positional), std::move(keywords)};
}

Value Evaluator::call(const Node* node) {
  const Node* head = node->child(0);
  if (head->kind == Kind::Name && is_python_builtin(head->text) && !names.contains(head->text)) {
    Arguments arguments = arguments_of(node, head->text);
    const Value result = call_python_builtin(*this, arguments);
    arguments.finish();
    return result;
  }
  const bool has_owner = head->kind == Kind::Attribute;
  const Value owner = evaluate(has_owner ? head->child(0) : head);
  const bool is_method = has_owner && !owner.as<Path>() && !owner.as<ModuleClass>();
  Value callee = owner;
  if (has_owner && !is_method)
    callee = located(head->range, [&] { return read_member(*this, owner, head->text); });
  callee.range = head->range;

  if (const auto* macro = is_method ? nullptr : callee.as_object<Macro>())
    return expand_macro(*this, *macro, node);
  const auto* path = is_method ? nullptr : callee.as<Path>();
  std::string_view name = is_method ? head->text : "this function";
  if (path) {
    name = our_spelling(dialect, with_short_prefix(path->text));
    if (name == "T.Let") return let_expression(node);
    located(callee.range, [&] { check_callee(name); });
  } else if (!is_method && owner.as<const Object*>()) {
    name = object_call;
  } else if (!is_method && !callee.as<Expr>()) {
    callee.fail_expecting("a function");
  }
  Arguments arguments = arguments_of(node, name);
  Value result;
  if (owner.as<const Object*>()) {
    result = use_object(owner, arguments);
  } else if (is_method) {
    result = call_method(*this, owner, arguments);
  } else {
    result = path ? call_path(arguments) : call_value(callee, arguments);
  }
  arguments.finish();
  return result;
}

Value Evaluator::use_object(const Value& owner, Arguments& arguments) {
  if (arguments.callee() == object_call)
    fail("a pipeline only lists its passes: write `LegalizeOps()` for `mod = LegalizeOps()(mod)`");
  unsupported(arguments.callee(), " on ", owner.describe(), " is not supported");
}

Value Evaluator::operate_on_object(const Value& owner, std::string_view symbol,
                                   std::vector<Value> others) {
  Arguments arguments(symbol, std::move(others), {});
  return use_object(owner, arguments);
}

Value Evaluator::call_value(const Value& callee, Arguments& arguments) const {
  const Expr function = callee.to_expr();
  if (whole_dtype != dtypes::int32) {
    const std::vector<Value> given = arguments.rest();
    std::vector<Expr> operands = to_exprs(given);
    // An external function in the first place prints as its name.
    const List<StructInfo> params = function->sinfo ? function->sinfo->fields : List<StructInfo>();
    if (!given.empty() && given[0].as<Name>() && !params.empty() &&
        params[0]->kind == StructKind::Func)
      operands[0] = extern_func(given[0].to_string());
    return Expr{call_function(function, operands)};
  }
  const auto* global = function->as<GlobalVar>();
  if (!global) callee.fail_expecting("another kernel of the module");
  return intrinsic(cat(kernel_call_prefix, global->name), global->sinfo->result->dtype,
                   Value(Items{arguments.rest()}).to_scalars());
}

// `T.Let(body, where={x: value})`, whose dictionary has a variable for its key.
Value Evaluator::let_expression(const Node* call) {
  const Node* where =
      call->children.size() == 3 && call->child(2)->text == "where" ? call->child(2) : nullptr;
  if (!where || where->kind != Kind::Keyword || where->child(0)->kind != Kind::Dict ||
      where->child(0)->children.size() != 2) {
    fail("expected T.Let(body, where={variable: value})");
  }
  const Scalar body = evaluate(call->child(1)).to_scalar();
  const Scalars binding = Value(Items{items(where->child(0)->children)}).to_scalars();
  if (binding.size() != 2 || !is_var(binding[0])) fail_at(where->range, "T.Let binds a variable");
  return intrinsic("Let", body->dtype, {body, binding[0], binding[1]});
}

void Evaluator::check_callee(std::string_view path) { reject_unknown_operator(path); }

Value Evaluator::call_path(Arguments& arguments) {
  const std::string_view name = arguments.callee();
  if (name == "R.emit") return Expr{builder.emit(arguments.required("value").to_expr())};
  if (name.starts_with("math.") || name.starts_with("np.")) return call_library(*this, arguments);
  if (name == "tvm.nd.array" || name == "tvm.runtime.tensor") return arguments.required("arr");
  const auto result = name.starts_with("T.") ? call_tir_builtin(*this, arguments)
                                             : call_relax_builtin(*this, arguments);
  if (result) return *result;
  const auto device = call_device_builtin(arguments);
  if (!device) fail_on_unknown_function(name);
  return *device;
}

void Evaluator::assign(const Node* target, const Value& value,
                       FunctionRef<Value(std::string_view, const Value&)> define) {
  if (target->kind == Kind::Name) {
    const Value meaning = define(target->text, value);
    check_extent(meaning, 0, 0);
    names.set(target->text, meaning);
    return;
  }
  if (target->kind != Kind::Tuple && target->kind != Kind::List)
    fail_at(target->range, "only a name, or a tuple of names, can be assigned here");
  Value whole = value.as<Expr>() ? Value(builder.to_leaf(value.to_expr())) : value;
  whole.range = value.range;
  std::vector<Value> values = sequence_in(whole).to_vector();
  const auto* starred = std::ranges::find(target->children, Kind::Starred, &Node::kind);
  if (starred != target->children.end() && values.size() + 1 >= target->children.size()) {
    const auto first = values.begin() + (starred - target->children.begin());
    const auto last = values.end() - (target->children.end() - starred - 1);
    const Items rest{std::vector(first, last), true};
    values.insert(values.erase(first, last), rest);
  }
  if (values.size() != target->children.size()) {
    fail_at(target->range, counted(values.size(), "value"), " cannot be unpacked into ",
            counted(target->children.size(), "name"));
  }
  for (size_t i = 0; i < values.size(); ++i)
    assign(&target->children[i] == starred ? (*starred)->child(0) : target->child(i), values[i],
           define);
}

void Evaluator::assign(const Node* target, const Value& value) {
  assign(target, value, [](std::string_view /*name*/, const Value& meaning) { return meaning; });
}

}  // namespace relax::script
