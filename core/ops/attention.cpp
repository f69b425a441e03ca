// softmax(Q K^T * scale + bias) V, on tensors of shape (batch, sequence, heads, features).
#include <functional>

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
    const Scalars bias = known_shape(site, 3);
    for (size_t axis = 0; axis < 4; ++axis) {
      if (!is_int(bias[axis], 1) && proves_different(site, bias[axis], scores[axis]))
        site.fail("cannot broadcast a bias of shape ", bias, " to the scores, of shape ", scores);
    }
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

// Whether the query at one position sees the key at another.
using Mask = std::function<Scalar(Scalar, Scalar)>;

// Under a causal mask, a query sees the keys up to its diagonal, or the last window_size of those.
Scalar sees(const Kernel& k, Scalar query, Scalar queries, Scalar key, Scalar keys) {
  const Attr& window = k.attr("window_size");
  if (k.attr("causal_mask").is_none()) {
    if (!window.is_none()) k.unsupported("with a window_size but no causal_mask is not supported");
    return bool_imm(true);
  }
  const bool from_top = choice_attr(k, "causal_mask", {"TopLeft", "BottomRight"}) == "TopLeft";
  const Scalar last = from_top ? query : query + absolute(queries - keys);
  return window.is_none() ? key <= last : logical_and(key <= last, last - window.to_int() < key);
}

// Neighbouring heads of the query share one of `x`.
Tensor with_heads(Kernel& k, Tensor x, Scalar heads) {
  if (k.analyzer.proves_equal(x.shape()[2], heads)) return x;
  // With one head and one sequence, TVM's reshape happens to wrap around to it.
  if (is_int(x.shape()[2], 1) && is_int(x.shape()[0], 1)) return x;
  k.tvm_differs("pairs the wrong heads where the key or the value has fewer than the query");
  return k.map("T_repeat", axes_over(with_entry(x.shape(), 2, heads)), [&](const Index& i) {
    return x[with_entry(i, 2, floor_div(i[2], floor_div(heads, x.shape()[2])))];
  });
}

// `operands` are the query, the key, the value and perhaps a bias. `mask` may be empty.
Tensor attend(Kernel& k, const std::vector<Tensor>& operands, const Mask& mask) {
  const Tensor query = operands[0];
  const Scalar batch = query.shape()[0];
  const Scalar queries = query.shape()[1];
  const Scalar heads = query.shape()[2];
  const Tensor key = with_heads(k, operands[1], heads);
  const Tensor value = with_heads(k, operands[2], heads);
  const std::vector<size_t> swap_heads{0, 2, 1, 3};
  // One matrix for each head of each sequence.
  const auto by_head = [&](Tensor x) {
    return reshape(k, transpose(k, x, swap_heads), {batch * heads, x.shape()[1], x.shape()[3]});
  };

  const Tensor query_matrices = by_head(query);
  Tensor scores = batch_matmul(k, query_matrices, by_head(key), true);
  const Attr& scale = k.attr("scale");
  if (!scale.is_none() && scores.dtype().bits < 32)
    k.tvm_differs("gives float32 for ", scores.dtype(), " where there is a scale");
  scores = scale.is_none() ? divide(k, scores, math("sqrt", cast(query.shape()[3], scores.dtype())))
                           : multiply(k, scores, number(scale.to_float(), scores.dtype()));
  if (operands.size() > 3) {
    const Tensor apart = reshape(k, scores, {batch, heads, queries, key.shape()[1]});
    scores = reshape(k, add(k, apart, operands[3]), scores.shape());
  }
  if (mask) {
    k.tvm_differs(
        "masks scores with 0, and so gives NaN where all that a query sees are far below 0");
    scores = k.map("trilu", axes_over(scores.shape(), "i"), [&](const Index& i) {
      return select(mask(i[1], i[2]), scores[i], lowest_value(scores.dtype()));
    });
  }
  const Tensor weights = softmax(k, scores, 2);
  const Tensor mixed = batch_matmul(k, weights, by_head(value), false);
  return transpose(k, reshape(k, mixed, {batch, heads, queries, value.shape()[3]}), swap_heads);
}

void run_attention(Kernel& k) {
  const auto operands =
      map_each(all_axes(k.call->args.size()), [&](size_t index) { return k.input(index); });
  const Mask mask = [&](Scalar query, Scalar key) {
    return sees(k, query, operands[0].shape()[1], key, operands[1].shape()[1]);
  };
  const bool sees_all = k.attr("causal_mask").is_none() && k.attr("window_size").is_none();
  k.output(attend(k, operands, sees_all ? nullptr : mask));
}

void lower_attention(Kernel& k) {
  if (!k.attr("window_size").is_none())
    k.fail("has no kernel for a window_size, in TVM 0.25 either");
  run_attention(k);
}

// One long sequence, in which a query sees only the keys of its own part.
void run_packed_attention(Kernel& k) {
  const auto operands = map_each(all_axes(3), [&](size_t index) { return k.input(index); });
  tensor_of_rank(k, 3, 1);
  tensor_of_rank(k, 4, 1);
  const Tensor query_starts = k.input(3);
  const Tensor key_starts = k.input(4);
  const Tensor parts =
      k.reduce("part", Reducer::Sum, {{"i", operands[0].shape()[1]}},
               {{"k", query_starts.shape()[0] - 1}}, [&](const Index& query, const Index& part) {
                 return cast(query_starts[{part[0] + 1}] <= query[0], dtypes::int64);
               });
  k.output(attend(k, operands, [&](Scalar query, Scalar key) {
    const Scalar part = parts[{query}];
    const auto length = [&](Tensor starts) { return starts[{part + 1}] - starts[{part}]; };
    const Scalar own_key = key - key_starts[{part}];
    return all_of(
        {own_key >= 0, own_key < length(key_starts),
         sees(k, query - query_starts[{part}], length(query_starts), own_key, length(key_starts))});
  }));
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
          .run = run_attention,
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
           .lower = [](Kernel& k) { k.fail("has no kernel, in TVM 0.25 either"); },
           .run = run_packed_attention,
           .precision = Precision::Half,
           .desugar = desugar_packed_attention}};
}

}  // namespace relax::ops
