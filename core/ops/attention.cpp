// softmax(Q K^T * scale + bias) V, on tensors of shape (batch, sequence, heads, features).
#include "core/ir/buffer_reference.h"
#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/registry.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

Scalars known_shape(const CallSite& site, size_t index) {
  const StructInfo x = site.tensor(index);
  if (x->ndim != 4 || !x->dims) {
    site.fail("needs a known shape of rank 4 for ", input_name(site, index), ", but got ", x);
  }
  return *x->dims;
}

StructInfo infer_attention(const CallSite& site) {
  const Scalars query = known_shape(site, 0);
  const Scalars key = known_shape(site, 1);
  const Scalars value = known_shape(site, 2);
  const auto require = [&](Scalar a, Scalar b, std::string_view rule) {
    if (proves_different(site, a, b))
      site.fail("needs ", rule, ", but got query ", query, ", key ", key, " and value ", value);
  };
  require(query[0], key[0], "one batch size");
  require(query[0], value[0], "one batch size");
  require(floor_mod(query[2], key[2]), int_imm(0),
          "the query's heads to be a multiple of the key's");
  require(floor_mod(query[2], value[2]), int_imm(0),
          "the query's heads to be a multiple of the value's");
  require(key[1], value[1], "a value for each key");
  require(query[3], key[3], "as many features in the key as in the query");
  if (site.call->args.size() == 4) {
    const Scalars scores{query[0], query[2], query[1], key[1]};
    broadcast_shapes(site, scores, known_shape(site, 3));
  }
  return with_shape(site.tensor(0), with_entry(query, 3, value[3]));
}

// The matrices in `a` times those in `b`, or times their transposes.
Tensor batch_matmul(Kernel& k, Tensor a, Tensor b, bool transposes_b) {
  const Axes axes{{"b", a.shape()[0]}, {"i", a.shape()[1]}, {"j", b.shape()[transposes_b ? 1 : 2]}};
  const Tensor product =
      k.reduce(transposes_b ? "T_batch_matmul_NT" : "T_batch_matmul_NN", Reducer::Sum, axes,
               {{"k", a.shape()[2]}}, [&](const Index& i, const Index& along) {
                 const Scalar n = is_int(a.shape()[0], 1) ? int_imm(0) : i[0];
                 return a[{n, i[1], along[0]}] *
                        (transposes_b ? b[{n, i[2], along[0]}] : b[{n, along[0], i[2]}]);
               });
  return k.annotate(product, "layout_free_placeholders", List<Attr>{buffer_reference(b.buffer())});
}

// A softmax in which a query sees only the keys up to its own position.
Tensor causal_softmax(Kernel& k, Tensor scores) {
  const bool from_top = choice_attr(k, "causal_mask", {"TopLeft", "BottomRight"}) == "TopLeft";
  const Scalar diagonal = from_top ? int_imm(0) : absolute(scores.shape()[1] - scores.shape()[2]);
  const auto masked = [&](Tensor x) {
    return k.map("trilu", axes_over(x.shape(), "i"), [&](const Index& i) {
      return select(i[1] >= i[2] - diagonal, x[i], number(0, x.dtype()));
    });
  };
  const Tensor seen = masked(scores);
  const Tensor peak = reduce_along(k, Reducer::Max, seen, {2}, true);
  const Tensor e = masked(apply(k, "exp", subtract(k, seen, peak)));
  return divide(k, e, reduce_along(k, Reducer::Sum, e, {2}, true));
}

void lower_attention(Kernel& k) {
  if (!k.attr("window_size").is_none()) k.fail("has no kernel for a window_size, in TVM either");
  const Tensor query = k.input(0);
  const Tensor key = k.input(1);
  const Tensor value = k.input(2);
  const Scalar batch = query.shape()[0];
  const Scalar queries = query.shape()[1];
  const Scalar heads = query.shape()[2];
  const std::vector<size_t> swap_heads{0, 2, 1, 3};
  // One matrix for each head of each sequence.
  const auto by_head = [&](Tensor x) {
    return reshape(k, transpose(k, x, swap_heads), {batch * heads, x.shape()[1], x.shape()[3]});
  };

  const Tensor query_matrices = by_head(query);
  Tensor scores = batch_matmul(k, query_matrices, by_head(key), true);
  const Attr& scale = k.attr("scale");
  scores = scale.is_none() ? divide(k, scores, math("sqrt", cast(query.shape()[3], scores.dtype())))
                           : multiply(k, scores, number(scale.to_float(), scores.dtype()));
  if (k.call->args.size() > 3) {
    const Tensor apart = reshape(k, scores, {batch, heads, queries, key.shape()[1]});
    scores = reshape(k, add(k, apart, k.input(3)), scores.shape());
  }
  const Tensor weights =
      k.attr("causal_mask").is_none() ? softmax(k, scores, 2) : causal_softmax(k, scores);
  const Tensor mixed = batch_matmul(k, weights, by_head(value), false);
  k.output(transpose(k, reshape(k, mixed, {batch, heads, queries, value.shape()[3]}), swap_heads));
}

Attrs with_typed_scale(Attrs attrs) {
  const Attr& scale = attrs.at("scale");
  return scale.is_none() ? attrs : attrs.with("scale", float_imm(scale.to_float()));
}

// A bias makes it the other operator, whichever name was written.
const Call* desugar_attention(const CallSite& site) {
  return call_op(op_named(site.call->args.size() > 3 ? "nn.attention_bias" : "nn.attention"),
                 site.call->args, with_typed_scale(site.call->attrs));
}

// The keys' sequences are the queries' unless they are given. The call holds both starts, and then
// both lengths.
const Call* desugar_packed_attention(const CallSite& site) {
  const Exprs given = site.call->args;
  if (given.size() == 6) site.fail("needs both seqstart_k and max_seqlen_k, or neither");
  const size_t for_keys = given.size() == 7 ? 5 : 3;
  return call_op(
      *site.call->op,
      {given[0], given[1], given[2], given[3], given[for_keys], given[4], given[for_keys + 1]},
      with_typed_scale(site.call->attrs));
}

std::vector<AttrSpec> attention_attrs() {
  return {{"scale", AttrSpec::Type::Any, none},
          string_attr("causal_mask", none),
          int_attr("window_size", none)};
}

Op attention(std::string_view name, std::string_view summary) {
  return {.name = name,
          .summary = summary,
          .inputs = {"query", "key", "value", {"bias", Input::Form::Value, none}},
          .attrs = attention_attrs(),
          .infer = infer_attention,
          .lower = lower_attention,
          .precision = Precision::Half,
          .desugar = desugar_attention};
}

}  // namespace

std::vector<Op> attention_ops() {
  return {attention("nn.attention", "Averages the values by how well each key matches the query."),
          attention("nn.attention_bias", "Attention with a bias added to the scores."),
          {.name = "nn.attention_var_len",
           .summary = "Attention on sequences of several lengths, packed one after another.",
           .inputs = {"queries",
                      "keys",
                      "values",
                      "seqstart_q",
                      "max_seqlen_q",
                      {"seqstart_k", Input::Form::Value, none},
                      {"max_seqlen_k", Input::Form::Value, none}},
           .attrs = attention_attrs(),
           .infer = infer_attention,
           .lower = [](Kernel& k) { k.fail("has no kernel, in TVM either"); },
           .precision = Precision::Half,
           .desugar = desugar_packed_attention}};
}

}  // namespace relax::ops
