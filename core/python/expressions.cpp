// Evaluating expressions, and assigning to targets.

#include <charconv>
#include <cstdlib>

#include "core/python/formatting.h"
#include "core/python/interpreter.h"
#include "core/python/iteration.h"
#include "core/python/operators.h"
#include "core/python/skipping.h"
#include "core/python/subscripts.h"

namespace relax::python {
namespace {

using Kind = Node::Kind;

Value number_from(std::string_view written) {
  int64_t value = 0;
  const auto plain = std::from_chars(written.data(), written.data() + written.size(), value);
  if (plain.ptr == written.data() + written.size() && plain.ec == std::errc()) return value;

  std::string digits(written);
  std::erase(digits, '_');
  const char* end = digits.data() + digits.size();
  const size_t prefix =
      digits[0] == '0' ? std::string_view("bBoOxX").find(digits[1]) : std::string::npos;
  const int base = prefix == std::string::npos ? 10 : std::array{2, 8, 16}[prefix / 2];
  if (base == 10 && (digits.ends_with('j') || digits.ends_with('J')))
    unsupported("complex numbers are not supported");
  if (base == 10 && digits.find_first_of(".eE") != std::string::npos) {
    char* stop = nullptr;
    const double real = std::strtod(digits.c_str(), &stop);
    if (stop != end) fail("'", written, "' is not a number");
    return real;
  }
  const auto [stop, error] =
      std::from_chars(digits.data() + (base == 10 ? 0 : 2), end, value, base);
  if (error == std::errc::result_out_of_range) fail_on_large_integer();
  if (stop != end || error != std::errc()) fail("'", written, "' is not a number");
  return value;
}

// Not inlined, to keep the frames of recursive calls small.
[[gnu::noinline]] void spread_keywords(Arguments& arguments, const Value& source,
                                       SourceRange range) {
  Dict spread;
  update(arguments.python, spread, source);
  for (const Dict::Entry& entry : spread.entries())
    arguments.keywords.push_back({entry.key.to_text(), entry.value, range});
}

// The items of `(item for ...)`, each made when it is asked for.
class Comprehension {
 public:
  Comprehension(Interpreter& python, const Node* node, std::shared_ptr<Scope> scope,
                const Value& first)
      : python_(python), node_(node), scope_(std::move(scope)) {
    loops_.emplace_back(python, first);
  }

  std::optional<Value> operator()() {
    const ScopedValue inside(python_.scope, scope_);
    while (!loops_.empty()) {
      const Nodes clause = node_->children.slice(3 * loops_.size() - 2, 3 * loops_.size() + 1);
      const std::optional<Value> element = loops_.back().next();
      if (!element) {
        loops_.pop_back();
        continue;
      }
      python_.assign(clause[0], *element);
      if (clause[2] && !is_true(python_, python_.value_of(clause[2]))) continue;
      if (clause.end() == node_->children.end()) return python_.value_of(node_->child(0));
      const Value inner = python_.value_of(node_->child(3 * loops_.size() + 2));
      loops_.emplace_back(python_, inner);
    }
    return std::nullopt;
  }

 private:
  Interpreter& python_;
  const Node* node_;
  std::shared_ptr<Scope> scope_;
  std::vector<Cursor> loops_;
};

}  // namespace

Value Interpreter::evaluate(const Node* node) {
  try {
    return value_of(node);
  } catch (Diagnostic& error) {
    if (!error.range) error.range = place;
    throw;
  }
}

Value Interpreter::value_of(const Node* node) {
  steps_ += 1 + (node->kind == Kind::String ? 0 : node->text.size() / 8);
  place = node->range;
  Value value;
  switch (node->kind) {
    case Kind::Name: value = name_value(node); break;
    case Kind::Number: value = number_from(node->text); break;
    case Kind::String: value = Value::lasting(node->text); break;
    case Kind::Call: value = call_expression(node); break;
    case Kind::Binary: value = binary_expression(node); break;
    default: value = operate(node);
  }
  value.range = place = node->range;
  if (node->kind != Kind::Name && value.is_foreign()) on_handle(value);
  return value;
}

Value Interpreter::name_value(const Node* node) {
  if (const Value* value = scope->find(node->text)) return *value;
  const auto value = builtin(node->text);
  if (value && (!scope->is_local(node->text) || scope->is_symbolic())) return *value;
  return undefined_name(node->text);
}

Value Interpreter::operate(const Node* node) {
  const auto nested = deeper(700);
  // Evaluates an operand, and comes back to this place.
  const auto operand = [&](size_t index) {
    const Value value = node->child(index) ? value_of(node->child(index)) : Value();
    place = node->range;
    return value;
  };
  switch (node->kind) {
    case Kind::Attribute: return attribute(operand(0), node->text);
    case Kind::Subscript: {
      const Value owner = operand(0);
      return item_of(*this, owner, operand(1));
    }
    case Kind::Slice: return make_object<Slice>(std::array{operand(0), operand(1), operand(2)});
    case Kind::Tuple: return Value::tuple(items_of(node->children));
    case Kind::List: return Value::list(items_of(node->children));
    case Kind::Set: return set_of(*this, items_of(node->children));
    case Kind::Dict: return dictionary(node);
    case Kind::Formatted:
    case Kind::Field: return formatted(node);
    case Kind::Comprehension: return comprehension(node);
    case Kind::Lambda: return &make_function(*static_cast<const LambdaNode*>(node)->definition);
    case Kind::Unary:
      // The one integer whose digits alone are past 64 bits.
      if (node->text == "-" && node->child(0)->kind == Kind::Number &&
          node->child(0)->text == "9223372036854775808")
        return INT64_MIN;
      return unary(*this, node->text, operand(0));
    case Kind::Chain: return chain(node);
    case Kind::Conditional: return conditional(node);
    case Kind::Named: {
      const Value value = operand(0);
      scope->set(node->text, value);
      escaped.note_binding(node->text);
      return value;
    }
    default: fail("this is not a value by itself");
  }
}

Value Interpreter::binary_expression(const Node* node) {
  const auto nested = deeper(300);
  if (node->text == "and" || node->text == "or") return logic(node);
  const Value left = value_of(node->child(0));
  const Value right = value_of(node->child(1));
  place = node->range;
  return binary(*this, node->text, left, right);
}

Value Interpreter::logic(const Node* node) {
  const Value left = value_of(node->child(0));
  if (Unknown* cause = left.unknown()) return skip_expression(*this, node->child(1), *cause);
  if (!is_symbolic(*this, left) && is_true(*this, left) == (node->text == "or")) return left;
  const Value right = value_of(node->child(1));
  place = node->range;
  return is_symbolic(*this, left) ? binary(*this, node->text, left, right) : right;
}

Value Interpreter::chain(const Node* node) {
  Value left = value_of(node->child(0)->child(0));
  std::optional<Value> result;
  for (const Node* link : node->children) {
    const bool joins = result && is_symbolic(*this, *result);
    if (result && !joins && !is_true(*this, *result)) break;
    const Value right = value_of(link->child(1));
    place = link->range;
    const Value holds = binary(*this, link->text, std::exchange(left, right), right);
    result = joins ? binary(*this, "and", *result, holds) : holds;
  }
  return *result;
}

Value Interpreter::conditional(const Node* node) {
  const Value condition = value_of(node->child(0));
  if (Unknown* cause = condition.unknown()) return skip_expression(*this, node, *cause);
  if (!is_symbolic(*this, condition))
    return value_of(node->child(is_true(*this, condition) ? 1 : 2));
  const Values operands{condition, value_of(node->child(1)), value_of(node->child(2))};
  place = node->range;
  return native_operator(*this, "if", operands).value();
}

Values Interpreter::items_of(Nodes nodes) {
  Values values;
  values.reserve(nodes.size());
  for (const Node* node : nodes) {
    if (node->kind == Kind::Keyword) continue;
    if (node->kind != Kind::Starred) {
      values.push_back(value_of(node));
      continue;
    }
    Values items = all_items(*this, value_of(node->child(0)));
    if (nodes.size() == 1) return items;
    spend(steps_per_item * items.size());
    values.insert(values.end(), items.begin(), items.end());
  }
  return values;
}

Value Interpreter::comprehension(const Node* node) {
  const Value first = value_of(node->child(2));
  if (Unknown* cause = first.unknown()) return skip_expression(*this, node, *cause);
  spend(8);
  const auto inner = std::make_shared<LocalScope>(locals_of(*node), scope->for_functions());
  auto* items = make_object<Iterator>(Comprehension(*this, node, inner, first), Values{first});
  items->comprehension = node;
  items->scope = inner;
  return items;
}

Value Interpreter::dictionary(const Node* node) {
  auto* dict = make_object<Dict>();
  for (size_t i = 0; i < node->children.size(); i += 2) {
    if (!node->child(i)) {
      update(*this, *dict, value_of(node->child(i + 1)));
      continue;
    }
    const Value key = value_of(node->child(i));
    const Value value = value_of(node->child(i + 1));
    place = node->child(i)->range;
    dict->set(*this, key, value);
  }
  return dict;
}

Value Interpreter::formatted(const Node* node) {
  const auto nested = deeper(300);
  if (node->kind == Kind::Field) {
    const Value value = value_of(node->child(0));
    if (value.unknown()) return value;
    const std::string_view format = node->child(1) ? value_of(node->child(1)).to_text() : "";
    if (value.is_string() && format.empty() && node->text != "r") return value;
    return format_field(*this, value, node->text, format);
  }
  const Values parts = items_of(node->children);
  if (parts.size() == 1) return parts[0];
  std::string text;
  for (const Value& part : parts) {
    if (part.unknown()) return part;
    spend(part.to_text().size() / letters_per_step);
    text += part.to_text();
  }
  return text;
}

Arguments Interpreter::arguments_of(const Node* call, std::string_view callee) {
  if (call->kind != Kind::Call) return {*this, callee};
  const auto nested = deeper(350);
  const Nodes nodes = call->children.slice(1, call->children.size());
  try {
    Arguments arguments(*this, callee, items_of(nodes));
    for (const Node* node : nodes) {
      if (node->kind != Kind::Keyword) continue;
      const Value value = value_of(node->child(0));
      if (!node->text.empty()) {
        arguments.keywords.push_back({node->text, value, node->range});
        continue;
      }
      spread_keywords(arguments, value, node->range);
    }
    place = call->range;
    return arguments;
  } catch (Diagnostic& error) {
    if (!error.range) error.range = place;
    throw;
  }
}

Value Interpreter::call_expression(const Node* node) {
  const auto nested = deeper();
  // So that an error is placed here, and not where the same words first stood.
  if (node->is_repeat()) node = parse_expression(node->text, node->range);
  const Value callee = value_of(node->child(0));
  if (const auto result = call_as_written(callee, node)) return *result;
  Arguments arguments = arguments_of(node, "this function");
  return call(callee, arguments);
}

void Interpreter::assign(const Node* target, const Value& value) {
  assign(target, value, [&](std::string_view name, const Value& part) {
    scope->set(name, part);
    escaped.note_binding(name);
    if (part.object() || part.is_foreign()) on_assign(name, part);
  });
}

void Interpreter::assign(const Node* target, const Value& value,
                         FunctionRef<void(std::string_view, const Value&)> bind) {
  switch (target->kind) {
    case Kind::Name:
      if (target->text == "None" || target->text == "True" || target->text == "False") break;
      return bind(target->text, value);
    case Kind::Attribute: {
      const Value owner = evaluate(target->child(0));
      place = target->range;
      return set_attribute(owner, target->text, value);
    }
    case Kind::Subscript: {
      const Value owner = evaluate(target->child(0));
      const Value index = evaluate(target->child(1));
      place = target->range;
      return set_item(*this, owner, index, value);
    }
    case Kind::Targets:
      for (const Node* each : target->children) assign(each, value, bind);
      return;
    case Kind::Tuple:
    case Kind::List: return unpack(target, value, bind);
    default: break;
  }
  fail_at(target->range, "this cannot be assigned to");
}

void Interpreter::unpack(const Node* target, const Value& value,
                         FunctionRef<void(std::string_view, const Value&)> bind) {
  const auto nested = deeper(800);
  const Nodes parts = target->children;
  const auto* starred = std::ranges::find(parts, Kind::Starred, &Node::kind);
  place = target->range;
  Values values = value.unknown() ? Values(parts.size(), value.unknown()->derived()) : Values();
  if (!value.unknown()) {
    // One more than is wanted shows that there are too many, even of an endless iterator.
    const bool takes_all = starred != parts.end() || value.is_sequence();
    values = all_items(*this, value, takes_all ? SIZE_MAX : parts.size() + 1);
  }
  if (starred != parts.end() && values.size() + 1 >= parts.size() && !value.unknown()) {
    const auto first = values.begin() + (starred - parts.begin());
    const auto last = values.end() - (parts.end() - starred - 1);
    const Value rest = Value::list({first, last});
    values.insert(values.erase(first, last), rest);
  }
  if (values.size() != parts.size()) {
    Raised error("ValueError", cat(counted(values.size(), "value"), " cannot be unpacked into ",
                                   counted(parts.size(), "name")));
    error.range = target->range;
    throw error;
  }
  for (size_t i = 0; i < values.size(); ++i)
    assign(&parts[i] == starred ? (*starred)->child(0) : parts[i], values[i], bind);
}

}  // namespace relax::python
