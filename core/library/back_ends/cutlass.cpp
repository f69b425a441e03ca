// CUTLASS has convolutions and products with a bias, an activation and a residual after them, and
// kernels for attention and for normalising.

#include "core/library/back_ends/back_end.h"

namespace relax::library::back_ends {
namespace {

using dpl::is_op;
using dpl::Pattern;

bool suits_dtypes(const PatternContext& match, Expr right) {
  const auto is_byte = [](DType dtype) { return dtype.is_integer() && dtype.bits == 8; };
  const DType a = part(match, "lhs")->sinfo->dtype;
  const DType b = right->sinfo->dtype;
  return (is_byte(a) && is_byte(b)) || (a == b && (a == dtypes::float16 || a == dtypes::float32));
}

bool are_equal(Scalars a, Scalars b) {
  return std::ranges::equal(a, b, [](Scalar x, Scalar y) { return Analyzer().proves_equal(x, y); });
}

bool are_ones(Scalars sizes) {
  return std::ranges::all_of(sizes, [](Scalar size) { return is_int(size, 1); });
}

Scalars without_last(Scalars shape, size_t count) {
  return shape.slice(0, shape.size() - std::min(count, shape.size()));
}

// A residual comes from outside, and is as large as the result or else one row of it.
bool has_sound_ends(const PatternContext& match) {
  if (leaks(match)) return false;
  const Expr residual = part(match, "residual");
  if (!residual) return true;
  const std::optional<Scalars>& whole = part(match, "root")->sinfo->dims;
  const std::optional<Scalars>& shape = residual->sinfo->dims;
  const auto is_it = [&](const Binding& binding) {
    return binding.var == residual || binding.value == residual;
  };
  if (!whole || !shape || std::ranges::any_of(match.matched_bindings, is_it)) return false;
  return shape->empty() || are_equal(*shape, *whole) ||
         (!whole->empty() && are_ones(without_last(*shape, 1)) &&
          are_equal({shape->back()}, {whole->back()}));
}

bool accepts_convolution(const PatternContext& match) {
  const Call* call = call_behind(match, part(match, "root"));
  const auto data = as_ints(call->args[0]->sinfo->dims.value_or(Scalars{scalar_var("n")}));
  const auto weight = as_ints(call->args[1]->sinfo->dims.value_or(Scalars{scalar_var("n")}));
  if (call->attrs.at("data_layout").to_string() != "NHWC" ||
      call->attrs.at("kernel_layout").to_string() != "OHWI" || !data || !weight)
    return false;
  const int64_t groups = call->attrs.at("groups").to_int();
  const bool is_depthwise = data->back() == groups && weight->front() == groups;
  return !is_depthwise && suits_dtypes(match, part(match, "rhs")) && has_sound_ends(match);
}

bool accepts_product(const PatternContext& match) {
  const Expr left = part(match, "lhs");
  const Expr right = part(match, "rhs");
  if (!has_static_last_size(left) || !right->sinfo->dims) return false;
  const Scalars lefts = without_last(*left->sinfo->dims, 2);
  const Scalars rights = without_last(*right->sinfo->dims, 2);
  return (are_ones(lefts) || are_ones(rights) || are_equal(lefts, rights)) &&
         suits_dtypes(match, right) && has_sound_ends(match);
}

// A PrimFunc is known by its name.
bool calls_one_named(const Call* call, std::string_view word) {
  return call->args[0]->as<GlobalVar>()->name.find(word) != std::string_view::npos;
}

// The weights are bytes, with a scale for each column.
bool accepts_decoded_product(const PatternContext& match) {
  const Expr scales = part(match, "scales");
  const Expr root = part(match, "root");
  const DType encoded = part(match, "w_encoded")->sinfo->dtype;
  return calls_one_named(call_behind(match, part(match, "w_decoded")), "decode") &&
         part(match, "lhs")->sinfo->dtype == dtypes::float16 && encoded.is_int() &&
         encoded.bits == 8 && has_static_last_size(scales) && has_static_last_size(root) &&
         same(scales->sinfo->dims->back(), root->sinfo->dims->back()) && has_sound_ends(match);
}

// The query, the key and the value must lie one after another along the last of three axes.
bool accepts_stack(const PatternContext& match) {
  if (leaks(match) || part(match, "stacked_qkv")->sinfo->ndim != 3) return false;
  if (const Expr split = part(match, "split"))
    return call_behind(match, split)->attrs.at("axis").to_int() == 2;
  int64_t reached = 0;
  for (const std::string_view role : {"query", "key", "value"}) {
    const Exprs operands = call_behind(match, part(match, cat("strided_slice_", role)))->args;
    const auto lone = [&](size_t position) {
      const List<StructInfo> fields = operands[position]->sinfo->fields;
      return fields.size() == 1 && fields[0]->value ? as_int(fields[0]->value) : std::nullopt;
    };
    if (lone(1) != 2 || lone(2) != reached || !lone(3) || (operands.size() > 4 && lone(4) != 1))
      return false;
    reached = *lone(3);
  }
  return true;
}

bool accepts_layer_norm(const PatternContext& match) {
  const std::vector<int64_t> axes = match.matched_expr->attrs.at("axes").to_ints();
  return axes.size() == 1 && (axes[0] == -1 || axes[0] == match.matched_expr->sinfo->ndim - 1);
}

bool accepts_rms_norm(const PatternContext& match) {
  return calls_one_named(match.matched_expr, "rms_norm");
}

Offer offer(std::string name, bool (*accepts)(const PatternContext&),
            FunctionRef<Pattern(dpl::Annotated&)> make) {
  Offer made{std::move(name), {}, accepts};
  made.pattern.pattern = make(made.pattern);
  return made;
}

Offer decoded_product(bool is_cast) {
  return offer(is_cast ? "decode_matmul_cast" : "decode_matmul", accepts_decoded_product,
               [&](dpl::Annotated& names) {
                 const Pattern left = names.name("lhs");
                 const Pattern inputs =
                     dpl::is_tuple({names.name("w_encoded"), names.name("scales")});
                 const Pattern product = is_op("matmul")(
                     left, names.name("w_decoded", is_op("call_tir")(dpl::is_global(), inputs)));
                 return names.name("root", is_cast ? is_op("astype")(product) : product);
               });
}

Offers layers() {
  Offers offers;
  add_with_epilogues(offers,
                     offer("conv2d", accepts_convolution,
                           [](dpl::Annotated& names) {
                             return names.name(
                                 "root",
                                 is_op("nn.conv2d").call({names.name("lhs"), names.name("rhs")}));
                           }),
                     {"relu", "silu"});
  for (const bool is_transposed : {false, true}) {
    add_with_epilogues(offers,
                       offer(is_transposed ? "matmul_transposed" : "matmul", accepts_product,
                             [&](dpl::Annotated& names) { return product(is_transposed, names); }),
                       {"relu", "gelu"});
  }
  for (const bool is_cast : {false, true}) add_with_epilogues(offers, decoded_product(is_cast), {});
  const size_t last = offers.size() - 1;
  for (const size_t biased : {last - 2, last}) offers.push_back(activated(offers[biased], "gelu"));
  return offers;
}

Offers with_residuals(const Offers& branches) {
  Offers offers;
  for (const Offer& branch : branches) {
    if (branch.name.find("bias") == std::string::npos) continue;
    for (const std::string_view op : {"add", "multiply"}) {
      Offer& joined = offers.emplace_back(branch);
      joined.name += cat("_residual_", op);
      joined.pattern.pattern = with_residual(branch.pattern.pattern, is_op(op), joined.pattern);
    }
  }
  return offers;
}

}  // namespace

Offers cutlass() {
  Offers offers = layers();
  const Offers residuals = with_residuals(offers);
  offers.insert(offers.end(), residuals.begin(), residuals.end());
  for (const Offer& residual : residuals) offers.push_back(activated(residual, "relu"));

  for (const bool has_bias : {false, true}) {
    offers.push_back(
        offer(has_bias ? "attention_bias" : "attention", nullptr,
              [&](dpl::Annotated& names) { return plain_attention(has_bias, names); }));
  }
  for (const bool is_split : {true, false}) {
    for (const bool has_bias : {false, true}) {
      offers.push_back(offer("stacked_attention", accepts_stack, [&](dpl::Annotated& names) {
        return stacked_attention(is_split, has_bias, false, names);
      }));
    }
  }
  offers.push_back(offer("attention_var_len", nullptr,
                         [](dpl::Annotated& names) { return attention_of_many_lengths(names); }));
  offers.push_back({"layer_norm", {dpl::layer_norm(), {}}, accepts_layer_norm});
  offers.push_back(
      offer("rms_norm", accepts_rms_norm, [](dpl::Annotated& names) { return rms_norm(names); }));
  return offers;
}

}  // namespace relax::library::back_ends
