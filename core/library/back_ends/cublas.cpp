// cuBLAS multiplies matrices, or batches of them, and can add a row and apply an activation.

#include "core/ir/omitted_values.h"
#include "core/library/back_ends/back_end.h"

namespace relax::library::back_ends {
namespace {

// The product of all sizes but the last few. Nothing where one is symbolic.
std::optional<double> count_before(Scalars shape, size_t last) {
  double count = 1;
  for (size_t i = 0; i + last < shape.size(); ++i) {
    if (!as_int(shape[i])) return std::nullopt;
    count *= static_cast<double>(*as_int(shape[i]));
  }
  return count;
}

bool last_size_divides(StructInfo tensor, int64_t by) {
  const auto size =
      tensor->dims && !tensor->dims->empty() ? as_int(tensor->dims->back()) : std::nullopt;
  return size && *size % by == 0;
}

// Narrow types need rows that are aligned in memory.
bool suits_dtype(const PatternContext& match, StructInfo left, StructInfo right) {
  const DType dtype = left->dtype;
  if (dtype != right->dtype) return false;
  if (dtype.is_int() && dtype.bits == 8)
    return last_size_divides(left, 4) && last_size_divides(right, 4) && !part(match, "bias");
  if (dtype.code == DType::Code::Float8E4M3) {
    const Call* product = call_behind(match, part(match, "root"));
    const bool is_transposed = product->args[1] != part(match, "rhs");
    const auto per_line =
        static_cast<int64_t>(16 / std::clamp<size_t>(product->sinfo->dtype.bytes(), 1, 16));
    return is_transposed && last_size_divides(left, 16) &&
           last_size_divides(product->sinfo, per_line);
  }
  return dtype == dtypes::float16 || dtype == dtypes::bfloat16 || dtype == dtypes::float32;
}

bool accepts(const PatternContext& match) {
  const StructInfo left = part(match, "lhs")->sinfo;
  const StructInfo right = part(match, "rhs")->sinfo;
  if (leaks(match) || !has_static_last_size(part(match, "lhs")) || !right->dims ||
      !suits_dtype(match, left, right))
    return false;
  if (const Expr zero_point = part(match, "zp")) {
    const Scalar value = known_scalar(zero_point);
    if (!value || value->int_value != 0 || value->float_value != 0) return false;
  }
  if (const Expr bias = part(match, "bias");
      bias && (!bias->sinfo->dims || count_before(*bias->sinfo->dims, 1) != 1))
    return false;
  // Only the right side can be shared by a batch.
  const auto lefts = count_before(*left->dims, 2);
  const auto rights = count_before(*right->dims, 2);
  return !lefts || !rights || *rights == 1 || lefts == rights;
}

Offer matmul(bool is_transposed) {
  Offer offer{is_transposed ? "matmul_transposed" : "matmul", {}, accepts};
  offer.pattern.pattern = product(is_transposed, offer.pattern);
  return offer;
}

Offer scaled(std::string_view name, dpl::Pattern (*scale)(dpl::Pattern, dpl::Annotated&)) {
  Offer offer = matmul(true);
  offer.name += cat("_", name);
  offer.pattern.pattern = scale(offer.pattern.pattern, offer.pattern);
  return offer;
}

}  // namespace

Offers cublas() {
  Offers offers;
  for (const bool is_transposed : {false, true})
    add_with_epilogues(offers, matmul(is_transposed), {"relu", "gelu"});
  offers.insert(offers.end(),
                {scaled("dequantize", dpl::dequantized), scaled("multiply", dpl::scaled_twice)});
  return offers;
}

}  // namespace relax::library::back_ends
