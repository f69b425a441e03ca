// The options of an operator's call, and the annotations of a function.
#pragma once

#include <cstdint>

#include "core/support/text.h"

namespace relax::relay {

struct AttributeValue {
  // Other is what no pass looks into, such as `meta[Executor][0]`.
  enum class Kind : uint8_t { None, Integer, Float, String, List, Other };

  static AttributeValue of_integer(int64_t integer);
  static AttributeValue of_string(std::string_view text);

  Kind kind = Kind::None;
  Name spelling{};  // As it prints.
  int64_t integer = 0;
  double real = 0;  // Of an Integer too.
  Name string{};
  List<AttributeValue> items{};
};

struct Attribute {
  Name name;
  AttributeValue value;
  bool is_default = false;  // And so not printed.
};

using Attributes = List<Attribute>;

// Null where there is none.
const AttributeValue* find_attribute(Attributes attributes, std::string_view name);

// A function's attributes with one added or replaced.
Attributes with_attribute(Attributes attributes, const Attribute& attribute);

// TVM keeps up to four attributes of a function in the order given, and more in a hash table.
inline constexpr size_t most_ordered_attributes = 4;
Attributes in_hash_order(Attributes attributes);

}  // namespace relax::relay
