#include "core/builder/op.h"

#include <algorithm>

#include "core/support/diagnostic.h"

namespace relax {
namespace {

Attr convert(const AttrSpec& spec, const Attr& value) {
  using enum AttrSpec::Type;
  if (spec.type == DType) return value.to_dtype();
  if (value.is_none() && (spec.accepts_none || (spec.fallback && spec.fallback->is_none())))
    return value;
  switch (spec.type) {
    case Bool: return value.to_bool();
    case Int: return value.to_int();
    case Float: return value.to_float();
    case String: return value.to_string();
    case Ints: return value.to_ints();
    case IndexMap:
      if (!value.as<relax::IndexMap>()) fail("expected an index map such as lambda i, j: (j, i)");
      return value;
    default: return value;
  }
}

// As Python would write it, where that is short.
std::string spelled(const Attr& value) {
  if (value.is_none()) return "None";
  if (const auto* flag = value.as<bool>()) return *flag ? "True" : "False";
  if (const auto* number = value.as<int64_t>()) return cat(*number);
  if (const auto* number = value.as<double>()) return cat(float_imm(*number));
  if (const auto* scalar = value.as<Scalar>()) return cat(*scalar);
  if (const auto* text = value.as<Name>()) return string_literal(*text);
  const auto* items = value.as<List<Attr>>();
  return items ? cat("[", join(map_each(*items, spelled)), "]") : "something else";
}

// Null where no tensor in `type` has one.
StructInfo part_of_negative_size(StructInfo type) {
  for (const StructInfo field : type->fields) {
    if (const StructInfo part = part_of_negative_size(field)) return part;
  }
  const auto is_negative = [](Scalar size) { return as_int(size).value_or(0) < 0; };
  const bool has_one =
      type->is_tensor() && type->dims && std::ranges::any_of(*type->dims, is_negative);
  return has_one ? type : nullptr;
}

}  // namespace

StructInfo CallSite::tensor(size_t index) const {
  const StructInfo sinfo = arg(index)->sinfo;
  if (!sinfo->is_tensor()) {
    const auto& inputs = call->op->inputs;
    fail("needs a tensor for ", index < inputs.size() ? inputs[index].name : "each operand",
         ", but got ", sinfo);
  }
  return sinfo;
}

void CallSite::fail_with(const std::string& message, Code code) const {
  const bool goes_on = message.starts_with(' ') || message.starts_with('\'');
  throw_error(std::nullopt, cat("R.", call->op->name, goes_on ? "" : " ", message), code);
}

StructInfo infer_call(const CallSite& site) {
  const StructInfo type = site.call->op->infer(site);
  const StructInfo negative = part_of_negative_size(type);
  // An operand that was declared with one is not this call's fault.
  if (!negative || std::ranges::any_of(types_of(site.call->args), part_of_negative_size))
    return type;
  site.fail("gives the shape ", *negative->dims, ", but no size can be negative",
            site.call->attrs.has("dilation") ? "; its window must fit in the padded data" : "");
}

Attrs complete_attrs(const Op& op, Attrs given) {
  std::vector<NamedAttr> entries;
  entries.reserve(op.attrs.size());
  for (const AttrSpec& spec : op.attrs) {
    const Attr* value = given.find(spec.name);
    if (!value && !spec.fallback) fail("R.", op.name, " needs the argument ", spec.name);
    try {
      entries.push_back({spec.name, convert(spec, value ? *value : *spec.fallback)});
    } catch (const Diagnostic& error) {
      const bool lacks_value = value && error.message.starts_with("expected");
      fail("bad ", spec.name, " for R.", op.name, ": ", error.message,
           spec.type == AttrSpec::Type::Ints ? " or a flat list of integers" : "",
           lacks_value ? cat(", but got ", spelled(*value)) : "");
    }
  }
  Attrs attrs = entries;
  try {
    if (op.canonicalize) attrs = op.canonicalize(attrs);
  } catch (Diagnostic& error) {
    if (!error.message.starts_with("R."))
      error.message = cat("in R.", op.name, ", ", error.message);
    throw;
  }
  if (op.printed_attrs.empty()) return attrs;
  return map_each(op.printed_attrs,
                  [&](std::string_view name) { return NamedAttr{name, attrs.at(name)}; });
}

}  // namespace relax
