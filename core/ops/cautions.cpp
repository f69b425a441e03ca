#include "core/ops/cautions.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/ir/module_walk.h"
#include "core/ops/inference.h"
#include "core/ops/window.h"

namespace relax::ops {
namespace {

// Each rule gives words that go on from the operator's name, or none where the call is sound.
using Words = std::string;

bool is_negative(Scalar size) { return size && as_int(size).value_or(0) < 0; }

// Null where there is no such axis. Inference does not check one whose other operands are unknown.
Scalar size_of_axis(Scalars sizes, int64_t axis) {
  const int64_t position = axis < 0 ? axis + std::ssize(sizes) : axis;
  return position >= 0 && position < std::ssize(sizes) ? sizes[position] : Scalar();
}

bool has_negative_size(StructInfo type) {
  return type->is_tensor() && type->dims && std::ranges::any_of(*type->dims, is_negative);
}

Words negative_size(const CallSite& site) {
  const auto passes_it_on = [](Expr arg) {
    return has_negative_size(arg->sinfo) ||
           std::ranges::any_of(arg->sinfo->fields, has_negative_size);
  };
  if (!has_negative_size(site.call->sinfo) || std::ranges::any_of(site.call->args, passes_it_on))
    return {};
  return cat("gives the shape ", *site.call->sinfo->dims, ", but no size can be negative",
             site.call->attrs.has("dilation") ? "; its window must fit in the padded data" : "");
}

// Where windows differ in length, the loop over one is nested in a block of its own. That block
// starts the sum again for each step of a loop over even windows, which stays outside it.
Words restarted_sums(const CallSite& site) {
  const Layout layout(site, "layout", standard_layout(site));
  const auto sizes = layout.standard_sizes(site, 0);
  if (!sizes || site.attr("output_size").is_none()) return {};
  bool has_even = false;
  bool has_uneven = false;
  size_t axis = 2;
  for (const int64_t count : site.attr("output_size").to_ints()) {
    const Scalar size = (*sizes)[axis++];
    if (count < 1) return {};
    const bool is_even = is_int(site.analyzer.simplify(floor_mod(size, count)), 0);
    has_even = has_even || (is_even && !is_int(size, count));
    has_uneven = has_uneven || !is_even;
  }
  if (!has_even || !has_uneven) return {};
  return "gives wrong averages, as in TVM, where output_size divides one axis evenly and may not "
         "divide another; pool one axis at a time";
}

Words shared_heads(const CallSite& site) {
  const auto heads = [&](size_t operand) { return (*site.tensor(operand)->dims)[2]; };
  const auto is_shared = [&](size_t operand) {
    return site.tensor(operand)->dims && proves_different(site, heads(0), heads(operand));
  };
  if (site.call->op->name.ends_with("var_len")) return {};  // It has no kernel.
  if (!site.tensor(0)->dims || (!is_shared(1) && !is_shared(2))) return {};
  return "has a kernel that pairs the wrong heads, as in TVM, where the key or the value has fewer "
         "than the query; give them as many with R.repeat";
}

Words ignored_flags(const CallSite& site) {
  if (site.attr("center").to_bool() && site.attr("scale").to_bool()) return {};
  return "has a kernel that applies gamma and beta whatever center and scale say, as in TVM";
}

Words unsqueezed_axis(const CallSite& site) {
  const auto sizes = site.tensor(0)->dims;
  if (!sizes || site.attr("axis").is_none()) return {};
  for (const int64_t axis : site.attr("axis").to_ints()) {
    const Scalar size = size_of_axis(*sizes, axis);
    if (size && as_int(size).value_or(1) != 1)
      return cat("keeps axis ", axis, " of ", *sizes, ", since its size is not 1");
  }
  return {};
}

// The operators without a kernel leave their axis unchecked until they run.
Words missing_axis(const CallSite& site) {
  const StructInfo x = site.arg(0)->sinfo;
  if (!x->is_tensor() || !has_rank(x) || site.attr("axis").is_none()) return {};
  const int64_t axis = site.attr("axis").to_int();
  if (axis >= -x->ndim && axis < x->ndim) return {};
  return cat("cannot run: it was given axis ", axis, ", but its operand has rank ", x->ndim);
}

Words unwrapped_begin(const CallSite& site) {
  const auto sizes = site.tensor(0)->dims;
  const List<StructInfo> axes = site.arg(1)->sinfo->fields;
  const List<StructInfo> begins = site.arg(2)->sinfo->fields;
  for (size_t i = 0; sizes && i < std::min(axes.size(), begins.size()); ++i) {
    const auto axis = axes[i]->value ? as_int(axes[i]->value) : std::nullopt;
    if (!axis || !is_negative(begins[i]->value)) continue;
    const Scalar size = size_of_axis(*sizes, *axis);
    if (!size || as_int(size)) continue;
    return cat("has a kernel that reads out of bounds, as in TVM, where a symbolic axis begins at ",
               begins[i]->value, "; add the size, ", size, ", to it");
  }
  return {};
}

Words unwrapped_bounds(const CallSite& site) {
  if (!is_negative(site.arg(2)->sinfo->value) && !is_negative(site.arg(3)->sinfo->value)) return {};
  return "does not count a negative start or end from the end of the axis, as in TVM; add the size "
         "to it";
}

struct Rule {
  std::string_view prefix;  // Of the names of the operators that it is about.
  Words (*check)(const CallSite&);
};

constexpr std::array<Rule, 12> rules{{
    {"", negative_size},
    {"argsort", missing_axis},
    {"cumprod", missing_axis},
    {"cumsum", missing_axis},
    {"nn.adaptive_avg_pool", restarted_sums},
    {"nn.attention", shared_heads},
    {"nn.layer_norm", ignored_flags},
    {"slice_scatter", unwrapped_bounds},
    {"sort", missing_axis},
    {"squeeze", unsqueezed_axis},
    {"strided_slice", unwrapped_begin},
    {"topk", missing_axis},
}};

}  // namespace

std::vector<Diagnostic> cautions_about(const Module& module) {
  const Analyzer analyzer;
  std::vector<Diagnostic> warnings;
  std::set<std::pair<std::string_view, std::string_view>> given;
  for_each_binding(module, [&](const Binding& binding) {
    const auto* call = binding.value->as<Call>();
    if (!call || !call->op) return;
    const std::string_view name = call->op->name;
    for (const auto& [prefix, check] : rules) {
      if (!name.starts_with(prefix)) continue;
      const Words words = check(CallSite(call, analyzer));
      if (words.empty() || !given.emplace(name, prefix).second) continue;
      warnings.emplace_back(Severity::Warning, binding.origins.first().value_or(SourceRange()),
                            cat("R.", name, " ", words));
    }
  });
  return warnings;
}

}  // namespace relax::ops
