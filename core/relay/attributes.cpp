#include "core/relay/attributes.h"

namespace relax::relay {

AttributeValue AttributeValue::of_integer(int64_t integer) {
  return {.kind = Kind::Integer,
          .spelling = cat(integer),
          .integer = integer,
          .real = static_cast<double>(integer)};
}

AttributeValue AttributeValue::of_string(std::string_view text) {
  return {.kind = Kind::String, .spelling = cat('"', text, '"'), .string = text};
}

const AttributeValue* find_attribute(Attributes attributes, std::string_view name) {
  for (const Attribute& attribute : attributes) {
    if (attribute.name == name) return &attribute.value;
  }
  return nullptr;
}

Attributes with_attribute(Attributes attributes, const Attribute& attribute) {
  // A full list becomes a table before TVM looks whether the name is in it.
  if (attributes.size() >= most_ordered_attributes) attributes = in_hash_order(attributes);
  std::vector<Attribute> result = attributes.to_vector();
  const auto existing = std::ranges::find(result, attribute.name, &Attribute::name);
  if (existing == result.end()) {
    result.push_back(attribute);
  } else {
    *existing = attribute;
  }
  return result;
}

Attributes in_hash_order(Attributes attributes) {
  // Where the usual names land. Those that share a place, and all others, keep their order.
  const auto place_of = [](std::string_view name) {
    if (name == "Compiler") return 0;
    if (name == "Composite") return 2;
    if (name == "PartitionedFromPattern") return 3;
    return name == "global_symbol" ? 4 : 1;
  };
  std::vector<Attribute> result;
  for (int place = 0; place <= 4; ++place) {
    for (const Attribute& attribute : attributes) {
      if (place_of(attribute.name) == place) result.push_back(attribute);
    }
  }
  return result;
}

}  // namespace relax::relay
