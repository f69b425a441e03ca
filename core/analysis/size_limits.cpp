#include "core/analysis/size_limits.h"

#include "core/ir/walk.h"

namespace relax {
namespace {

Attrs limits_in_attr(const Function* function, std::string_view key) {
  const Attr* attr = function->attrs.find(key);
  if (!attr) return {};
  const auto is_integer = [](const NamedAttr& limit) {
    const auto* scalar = limit.value.as<Scalar>();
    return limit.value.as<int64_t>() || (scalar && as_int(*scalar));
  };
  if (!attr->as<Attrs>() || !std::ranges::all_of(*attr->as<Attrs>(), is_integer))
    fail(key, R"( must give an integer for each size, as in {"n": 1024})");
  return *attr->as<Attrs>();
}

}  // namespace

std::vector<Name> names_in_attr(const Function* function, std::string_view key) {
  const Attr* attr = function->attrs.find(key);
  if (!attr) return {};
  const auto* names = attr->as<List<Attr>>();
  if (!names || !std::ranges::all_of(*names, [](const Attr& name) { return name.as<Name>(); }))
    fail(key, R"( must list the names of sizes, as in ["n"])");
  return map_each(*names, [](const Attr& name) { return name.to_string(); });
}

SizeLimits::SizeLimits(const Function* function)
    : lower_(limits_in_attr(function, "tir_var_lower_bound")) {
  const Attrs upper = limits_in_attr(function, "tir_var_upper_bound");
  const std::vector<Name> non_negative = names_in_attr(function, "tir_non_negative_var");
  for (const Scalar var : size_vars_in(function->sinfo)) {
    const int64_t low = smallest(var);
    if (upper.has(var->name)) {
      const int64_t high = upper.at(var->name).to_int();
      if (low < 0 || high < low || high == Interval::infinity)
        fail("the size ", var->name, " cannot range from ", low, " to ", high);
      analyzer_.bind(var, {int_imm(low), int_imm(high - low + 1)});
      spans_.set(var, {int_imm(low), int_imm(high)});
    } else if (lower_.has(var->name)) {
      if (low >= 0) analyzer_.assume_non_negative(var);
      spans_.set(var, {int_imm(low), {}});
    } else if (contains(non_negative, var->name)) {
      analyzer_.assume_non_negative(var);
      ScalarNode stand_in = *var;
      stand_in.is_size_var = true;
      stand_ins_[var] = make_scalar(stand_in);
      originals_[stand_ins_[var]] = var;
    }
  }
}

Scalar SizeLimits::largest(Scalar size) const {
  if (as_int(size)) return size;
  const int64_t high = analyzer_.bounds(size).high;
  if (high != Interval::infinity) return int_imm(high);
  const Scalar end = span_of(substitute(size, stand_ins_), spans_).high;
  return end ? substitute(end, originals_) : size;
}

}  // namespace relax
