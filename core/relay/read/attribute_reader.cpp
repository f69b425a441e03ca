#include "core/relay/read/attribute_reader.h"

#include "core/relay/literals.h"
#include "core/support/limits.h"

namespace relax::relay {
namespace {

using ValueKind = AttributeValue::Kind;

AttributeValue truth(bool value) {
  AttributeValue result = AttributeValue::of_integer(value ? 1 : 0);
  result.spelling = value ? "True" : "False";
  return result;
}

bool is_truth(const AttributeValue& value) {
  return value.spelling == "True" || value.spelling == "False";
}

AttributeValue real(double value, DType dtype = dtypes::float32) {
  return {.kind = ValueKind::Float, .spelling = real_literal(value, dtype), .real = value};
}

// Passes over the brackets of `meta[Executor][0]` or `VirtualDevice(...)`.
void skip_brackets(Scanner& scanner) {
  for (size_t open = 0; open > 0 || scanner.sees("(") || scanner.sees("[");) {
    if (scanner.at_end()) scanner.fail_expecting("a closing bracket");
    if (scanner.sees("(") || scanner.sees("[")) ++open;
    if (scanner.sees(")") || scanner.sees("]")) --open;
    if (scanner.sees("\"")) {
      scanner.string();
    } else {
      scanner.advance(1);
    }
  }
}

AttributeValue read_value(Scanner& scanner) {
  const Scanner::Nested nested(scanner);
  const size_t start = scanner.position();
  if (scanner.sees("\"")) return AttributeValue::of_string(scanner.string());
  if (scanner.sees_number()) {
    const Number number = scanner.number();
    if (number.dtype.is_float()) return real(number.real, number.dtype);
    AttributeValue value = AttributeValue::of_integer(number.integer);
    value.spelling = integer_literal(number.integer, number.dtype);
    return value;
  }
  if (scanner.sees("[") || scanner.sees("(")) {
    const std::string_view closer = scanner.sees("[") ? "]" : ")";
    scanner.advance(1);
    std::vector<AttributeValue> items;
    scanner.list_until(closer, [&] { items.push_back(read_value(scanner)); });
    const auto spellings =
        map_each(items, [](const AttributeValue& item) { return item.spelling; });
    return {.kind = ValueKind::List, .spelling = cat("[", join(spellings), "]"), .items = items};
  }
  const std::string_view word = scanner.word("an attribute's value");
  if (word == "True" || word == "False") return truth(word == "True");
  if (word == "None" || word == "nullptr") return {.spelling = "None"};
  if (!scanner.sees("(") && !scanner.sees("[")) return AttributeValue::of_string(word);
  skip_brackets(scanner);
  return {.kind = ValueKind::Other, .spelling = scanner.text_since(start)};
}

// See Op::attributes. A required attribute's value only shows its type.
std::vector<Attribute> read_declarations(std::string_view text) {
  Scanner scanner(text);
  std::vector<Attribute> declared;
  for (; !scanner.at_end(); scanner.accept(",")) {
    Attribute& attribute = declared.emplace_back(Attribute{scanner.word("a name"), {}});
    attribute.is_default = scanner.accept("=");
    if (attribute.is_default) attribute.value = read_value(scanner);
    if (scanner.accept(":"))
      attribute.value = scanner.word("a type") == "float" ? real(0) : truth(false);
  }
  return declared;
}

// `value` as the type of `model`.
AttributeValue converted(const WrittenAttribute& written, const AttributeValue& model) {
  const AttributeValue& value = written.attribute.value;
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds)
      fail_at(written.range, written.attribute.name, " must be ", what, ", not ", value.spelling);
  };
  switch (model.kind) {
    case ValueKind::Integer:
      require(value.kind == ValueKind::Integer, is_truth(model) ? "True or False" : "an integer");
      return is_truth(model) ? truth(value.integer != 0)
                             : AttributeValue::of_integer(value.integer);
    case ValueKind::Float:
      require(value.kind == ValueKind::Integer || value.kind == ValueKind::Float, "a number");
      return real(value.real);
    case ValueKind::String: require(value.kind == ValueKind::String, "a string"); return value;
    case ValueKind::List:
      require(value.kind == ValueKind::List || value.kind == ValueKind::None, "a list");
      return value;
    default: return value;
  }
}

}  // namespace

bool accept_attribute(Scanner& scanner, std::vector<WrittenAttribute>& written) {
  const std::string_view name = scanner.next_word();
  if (name.empty()) return false;
  Scanner ahead = scanner;
  ahead.advance(name.size());
  if (ahead.sees("==") || !ahead.accept("=")) return false;
  const size_t start = scanner.position();
  scanner = ahead;
  const AttributeValue value = read_value(scanner);
  for (const WrittenAttribute& earlier : written) {
    if (earlier.attribute.name == name) fail_at(scanner.since(start), name, " is given twice");
  }
  if (written.size() == limits::relay_attributes)
    fail_at(scanner.since(start), "this is past the limit of ", limits::relay_attributes,
            " attributes");
  written.push_back({{name, value}, scanner.since(start)});
  return true;
}

Attributes as_written(const std::vector<WrittenAttribute>& written) {
  return map_each(written, [](const WrittenAttribute& each) { return each.attribute; });
}

Attributes function_attributes(const std::vector<WrittenAttribute>& written) {
  const Attributes attributes = map_each(written, [](const WrittenAttribute& each) {
    const auto& [name, value, is_default] = each.attribute;
    if (name == "Compiler" || name == "Composite" || name == "global_symbol")
      return Attribute{name, converted(each, AttributeValue::of_string(""))};
    return Attribute{name, is_truth(value) ? AttributeValue::of_integer(value.integer) : value};
  });
  return attributes.size() > most_ordered_attributes ? in_hash_order(attributes) : attributes;
}

Attributes OperatorAttributes::complete(const Op& op,
                                        const std::vector<WrittenAttribute>& written) {
  const auto [entry, is_new] = declared_.try_emplace(&op);
  if (is_new) entry->second = read_declarations(op.attributes);
  std::vector<Attribute> attributes = entry->second;
  std::vector<std::string_view> names;
  std::vector<std::string_view> missing;
  for (const Attribute& attribute : attributes) {
    names.push_back(attribute.name);
    if (!attribute.is_default) missing.push_back(attribute.name);
  }
  for (const WrittenAttribute& each : written) {
    const std::string_view name = each.attribute.name;
    const auto attribute = std::ranges::find(attributes, each.attribute.name, &Attribute::name);
    if (attribute == attributes.end())
      fail_at(each.range, op.name, " has no attribute ", name, did_you_mean(name, names));
    const AttributeValue value = converted(each, attribute->value);
    attribute->is_default = attribute->is_default && value.spelling == attribute->value.spelling;
    attribute->value = value;
    std::erase(missing, name);
  }
  if (!missing.empty())
    fail(op.name, " needs ", join(missing, "= and "), "=, as there is no default in Relay's text");
  return attributes;
}

}  // namespace relax::relay
