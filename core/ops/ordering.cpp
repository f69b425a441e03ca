// Sorting, scanning and sampling. None is a formula for each element, so LegalizeOps
// leaves them to a back end or hands them to the runtime.
#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/runtime.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

StructInfo infer_along_axis(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  if (has_rank(x) && !site.attr("axis").is_none()) axis_attr(site, x->ndim);
  return site.call->attrs.has("dtype") ? with_dtype(x, dtype_or(site, "dtype", x->dtype)) : x;
}

StructInfo infer_scan(const CallSite& site) {
  const StructInfo x = infer_along_axis(site);
  if (!site.attr("axis").is_none()) return x;
  return x->dims ? with_shape(x, {product_of(*x->dims)})
                 : with_rank(x, has_rank(x) ? 1 : unknown_rank);
}

std::string scan_in_tvm(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const bool keeps_rank = site.attr("axis").is_none() && !x->dims && has_rank(x) && x->ndim != 1;
  return keeps_rank ? "keeps its operand's rank, though without an axis it gives a vector" : "";
}

Op scan(std::string_view name, std::string_view summary) {
  return {
      .name = name,
      .summary = summary,
      .inputs = {"data"},
      .attrs = {int_attr("axis", none), dtype_attr("dtype", none), bool_attr("exclusive", false)},
      .infer = infer_scan,
      .tvm_infers = scan_in_tvm};
}

// An element counts in all later sums, and in its own unless that is exclusive.
void cumsum_gradient(Backward& b) {
  const Attr& axis = b.attr("axis");
  const Term g = b.grad;
  Term partial = sum_along(g, axis) - Term(op("cumsum", {g}, {{"axis", axis}}));
  if (b.is_wanted[0] && b.call->attrs.is_set("exclusive")) {
    b.tvm_differs(0, "is that of a sum that is not exclusive");
  } else {
    partial = partial + (axis.is_none() ? Term(op("flatten", {g})) : g);
  }
  if (axis.is_none()) partial = op("reshape", {partial, b.shape(0)});
  b.give(0, op("astype", {partial}, {{"dtype", b.tensor(0)->dtype}}));
}

StructInfo infer_topk(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const int64_t count = site.attr("k").to_int();
  if (has_rank(x)) axis_attr(site, x->ndim);
  StructInfo values = x;
  if (x->dims && count > 0) {
    const size_t axis = axis_attr(site, x->ndim);
    values = with_shape(
        x, with_entry(*x->dims, axis,
                      int_imm(std::min(count, as_int((*x->dims)[axis]).value_or(count)))));
  }
  const StructInfo indices = with_dtype(values, dtype_or(site, "dtype", x->dtype));
  const Name wanted = choice_attr(site, "ret_type", {"both", "values", "indices"});
  if (wanted == "both") return tuple_sinfo({values, indices});
  return wanted == "values" ? values : indices;
}

// Its options are operands, which hold True and False as 1 and 0.
const Call* desugar_unique(const CallSite& site) {
  return call_op(*site.call->op, rewrite_each(site.call->args, [](Expr arg) -> Expr {
    const auto* option = arg->as<PrimValue>();
    return option && option->value->dtype.is_bool() ? prim_value(cast(option->value, dtypes::int64))
                                                    : arg;
  }));
}

int64_t literal_option(const CallSite& site, size_t index) {
  const Scalar value = prim_operand(site, index)->value;
  if (!value || !as_int(value))
    site.fail("needs a literal for ", input_name(site, index), ", but got ",
              site.arg(index)->sinfo);
  return value->int_value;
}

StructInfo infer_unique(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const bool has_axis = site.call->args.size() > 5;
  if (has_axis && has_rank(x)) checked_axis(site, literal_option(site, 5), x->ndim);
  const StructInfo values =
      x->ndim == 0 ? with_shape(x, {int_imm(1)}) : with_rank(x, has_axis ? x->ndim : 1);
  std::vector<StructInfo> results{values};
  for (size_t index = 2; index <= 4; ++index) {
    if (literal_option(site, index) != 0)
      results.push_back(with_dtype(x->ndim == 0 ? values : with_rank(x, 1), dtypes::int64));
  }
  return results.size() == 1 ? values : tuple_sinfo(results);
}

StructInfo infer_multinomial(const CallSite& site) {
  const DType dtype = site.attr("dtype").to_dtype();
  const StructInfo probabilities = float_tensor(site, 0);
  const StructInfo samples = float_tensor(site, 1);
  const StructInfo rows = integer_tensor(site, 2);
  if (!has_rank(probabilities) || !has_rank(samples) || !has_rank(rows))
    return tensor_sinfo_of_rank(unknown_rank, dtype, probabilities->vdevice);
  for (size_t index = 0; index < 3; ++index) tensor_of_rank(site, index, 2);
  if (!probabilities->dims || !samples->dims || !rows->dims)
    return tensor_sinfo_of_rank(2, dtype, probabilities->vdevice);
  const Scalars column{samples->dims->front(), int_imm(1)};
  if (!is_int(samples->dims->back(), 1) || !is_int(rows->dims->back(), 1) ||
      proves_different(site, column[0], rows->dims->front())) {
    site.fail("needs uniform_sample and sample_indices as columns of one length, but got ",
              *samples->dims, " and ", *rows->dims);
  }
  return tensor_sinfo(column, dtype, probabilities->vdevice);
}

}  // namespace

std::vector<Op> ordering_ops() {
  const auto option = [](const char* name, int64_t fallback) {
    return Input(name, Input::Form::Value, fallback);
  };
  return {
      with_gradient(cumsum_gradient, scan("cumsum", "The running sum along an axis.")),
      scan("cumprod", "The running product along an axis."),
      {.name = "sort",
       .summary = "The elements in order along an axis.",
       .inputs = {"x"},
       .attrs = {int_attr("axis", -1), bool_attr("descending", false)},
       .infer = infer_along_axis},
      {.name = "argsort",
       .summary = "The indices that would sort along an axis.",
       .inputs = {"data"},
       .attrs = {int_attr("axis", -1), bool_attr("descending", false),
                 dtype_attr("dtype", dtypes::int32)},
       .infer = infer_along_axis},
      {.name = "topk",
       .summary = "The k largest or smallest elements along an axis, and where they are.",
       .inputs = {"data"},
       .attrs = {int_attr("k", 1), int_attr("axis", -1), string_attr("ret_type", "both"),
                 bool_attr("largest", true), dtype_attr("dtype", dtypes::int32)},
       .infer = infer_topk},
      {.name = "unique",
       .summary = "Each distinct value once.",
       .inputs = {"x",
                  option("sorted", 1),
                  option("return_index", 0),
                  option("return_inverse", 0),
                  option("return_counts", 0),
                  {"axis", Input::Form::Value, none}},
       .infer = infer_unique,
       .expand = call_runtime_purely,
       .desugar = desugar_unique},
      {.name = "nonzero",
       .summary = "The indices of the elements that are not zero.",
       .inputs = {"x"},
       .infer =
           [](const CallSite& site) {
             return with_dtype(with_rank(site.tensor(0), 2), dtypes::int64);
           },
       .expand = call_runtime_purely},
      {.name = "multinomial_from_uniform",
       .summary = "Turns uniform samples into samples of given distributions.",
       .inputs = {"prob", "uniform_sample", "sample_indices"},
       .attrs = {dtype_attr("dtype", dtypes::int64)},
       .infer = infer_multinomial},
  };
}

}  // namespace relax::ops
