// softmax(Q K^T * scale + bias) V, on tensors of shape (batch, sequence, heads, features).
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
    site.fail("needs a known shape of rank 4 for ", site.call->op->inputs[index].name, ", but got ",
              x);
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
  if (site.call->args.size() > 3) {
    const Scalars scores{query[0], query[2], query[1], key[1]};
    broadcast_shapes(site, scores, known_shape(site, 3));
  }
  return with_shape(site.tensor(0), with_entry(query, 3, value[3]));
}

// A bias makes it the other operator, whichever name was written.
const Call* desugar_attention(const CallSite& site) {
  Attrs attrs = site.call->attrs;
  if (!attrs.at("scale").is_none())
    attrs = attrs.with("scale", float_imm(attrs.at("scale").to_float()));
  return call_op(op_named(site.call->args.size() > 3 ? "nn.attention_bias" : "nn.attention"),
                 site.call->args, attrs);
}

Op attention(std::string_view name, std::string_view summary) {
  return {.name = name,
          .summary = summary,
          .inputs = {"query", "key", "value", {"bias", Input::Form::Value, none}},
          .attrs = {{"scale", AttrSpec::Type::Any, none},
                    string_attr("causal_mask", none),
                    int_attr("window_size", none)},
          .infer = infer_attention,
          .lower = lowering_not_supported,
          .desugar = desugar_attention};
}

}  // namespace

std::vector<Op> attention_ops() {
  return {attention("nn.attention", "Averages the values by how well each key matches the query."),
          attention("nn.attention_bias", "Attention with a bias added to the scores.")};
}

}  // namespace relax::ops
