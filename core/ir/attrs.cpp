#include "core/ir/attrs.h"

#include "core/support/diagnostic.h"

namespace relax {

const Attr* Attrs::find(std::string_view name) const {
  for (const NamedAttr& entry : *this) {
    if (entry.name == name) return &entry.value;
  }
  return nullptr;
}

const Attr& Attrs::at(std::string_view name) const {
  const Attr* value = find(name);
  if (!value) fail("the attribute ", name, " is missing");
  return *value;
}

bool Attrs::is_set(std::string_view name) const {
  const Attr* value = find(name);
  return value && !value->is_none() && value->whole_number() != 0;
}

Attrs Attrs::with(std::string_view name, const Attr& value) const {
  std::vector<NamedAttr> entries = to_vector();
  const auto found =
      std::ranges::find_if(entries, [&](const NamedAttr& entry) { return entry.name == name; });
  if (found == entries.end()) {
    entries.push_back({name, value});
  } else {
    found->value = value;
  }
  return entries;
}

Attrs Attrs::without(std::string_view name) const {
  std::vector<NamedAttr> entries = to_vector();
  std::erase_if(entries, [&](const NamedAttr& entry) { return entry.name == name; });
  return entries;
}

Attr::Attr(const std::vector<int64_t>& values)
    : value_(List<Attr>(map_each(values, [](int64_t value) { return Attr(value); }))) {}

std::optional<int64_t> Attr::whole_number() const {
  if (const auto* number = as<int64_t>()) return *number;
  if (const auto* flag = as<bool>()) return *flag ? 1 : 0;
  return as<Scalar>() ? as_int(*as<Scalar>()) : std::nullopt;
}

int64_t Attr::to_int() const {
  if (const auto number = whole_number()) return *number;
  fail("expected an integer");
}

double Attr::to_float() const {
  if (const auto* number = as<double>()) return *number;
  if (const auto* scalar = as<Scalar>(); scalar && (*scalar)->kind == ScalarKind::Float) {
    return (*scalar)->float_value;
  }
  if (!as<int64_t>() && !as<Scalar>()) fail("expected a number");
  return static_cast<double>(to_int());
}

Name Attr::to_string() const {
  if (const auto* text = as<Name>()) return *text;
  fail("expected a string");
}

DType Attr::to_dtype() const {
  if (is_none()) return dtypes::unknown;
  if (const auto* dtype = as<DType>()) return *dtype;
  const auto* name = as<Name>();
  if (!name) fail("expected a dtype such as \"float32\"");
  if (const auto dtype = DType::parse(*name)) return *dtype;
  fail("there is no dtype ", string_literal(*name),
       did_you_mean(*name, {"float16", "float32", "float64", "bfloat16", "int8", "int32", "int64",
                            "uint8", "bool"}));
}

std::vector<int64_t> Attr::to_ints() const {
  if (const auto* items = as<List<Attr>>()) {
    return map_each(*items, [](const Attr& item) { return item.to_int(); });
  }
  return {to_int()};
}

}  // namespace relax
