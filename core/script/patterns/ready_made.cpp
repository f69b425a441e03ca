#include "core/script/patterns/ready_made.h"

#include "core/ops/registry.h"
#include "core/script/patterns/language.h"

namespace relax::dpl {
namespace {

using script::Arguments;
using script::Value;

bool flag(Arguments& arguments, std::string_view name) {
  return arguments.get(name, false).to_bool();
}

Pattern activated(Pattern value, Arguments& arguments) {
  const auto activation = arguments.optional("activation");
  return activation ? to_op_pattern(*activation)(value) : value;
}

// Takes the arguments with_bias and activation.
Pattern layer(Pattern root, Arguments& arguments, Annotated& names) {
  names.name("root", root);
  return activated(flag(arguments, "with_bias") ? root + names.name("bias") : root, arguments);
}

std::vector<Pattern> inputs(Annotated& names, List<Name> keys) {
  return map_each(keys, [&](Name key) { return names.name(key); });
}

Pattern attend(std::vector<Pattern> operands, bool with_bias, Annotated& names) {
  if (with_bias) operands.push_back(names.name("bias"));
  return is_op(with_bias ? "nn.attention_bias" : "nn.attention").call(operands);
}

Pattern fused_bias_activation(Arguments& arguments, Annotated& names) {
  const Pattern op = to_op_pattern(arguments.required("op_name"));
  Pattern value = names.name("root", op.call(inputs(names, {"lhs", "rhs"})));
  const bool with_bias = flag(arguments, "with_bias");
  const auto activation = arguments.optional("activation");
  const bool is_reshaped = flag(arguments, "allow_reshape");
  if (with_bias) {
    const Pattern bias = names.name("bias");
    value = value + (is_reshaped ? is_op("reshape")(bias, wildcard()) : bias);
  }
  return activation ? to_op_pattern(*activation)(value) : value;
}

Pattern conv2d(Arguments& arguments, Annotated& names) {
  return layer(is_op("nn.conv2d").call(inputs(names, {"input", "weight"})), arguments, names);
}

Pattern matmul(Arguments& arguments, Annotated& names) {
  Arguments ahead = arguments;  // The last argument decides the first call.
  ahead.given("with_bias");
  ahead.given("activation");
  const Pattern pattern = layer(product(flag(ahead, "transposed_rhs"), names), arguments, names);
  arguments.given("transposed_rhs");
  return pattern;
}

Pattern matmul_dequantize(Arguments& arguments, Annotated& names) {
  return dequantized(product(flag(arguments, "transposed_rhs"), names), names);
}

Pattern matmul_multiply(Arguments& arguments, Annotated& names) {
  return scaled_twice(product(flag(arguments, "transposed_rhs"), names), names);
}

Pattern residual_block(Arguments& arguments, Annotated& names) {
  const List<Value> given = arguments.required("node_output").to_items();
  if (given.empty()) fail("node_output must be a pattern, or a pattern and its annotations");
  const Pattern branch = to_pattern(given[0]);
  if (given.back().as<python::Dict>()) {
    const auto [keys, parts] = script::table_in(given.back());
    for (size_t i = 0; i < keys.size(); ++i) names.name(keys[i], to_pattern(parts[i]));
  }
  const Pattern op = to_op_pattern(arguments.get("binary_op", Name("relax.add")));
  return activated(with_residual(branch, op, names), arguments);
}

Pattern attention(Arguments& arguments, Annotated& names) {
  const bool with_bias = flag(arguments, "with_bias");
  return flag(arguments, "var_len") && !with_bias ? attention_of_many_lengths(names)
                                                  : plain_attention(with_bias, names);
}

Pattern stacked(Arguments& arguments, Annotated& names) {
  const Value start = arguments.required("start_op");
  const bool with_bias = flag(arguments, "with_bias");
  const Value layout = arguments.get("layout", Name("BS3NH"));
  if (start.to_string() != "split" && start.to_string() != "strided_slice")
    fail_at(start.range, R"(start_op must be "split" or "strided_slice")");
  const bool is_sequence_first = layout.to_string() == "SBN3H";
  if (!is_sequence_first && layout.to_string() != "BS3NH")
    fail_at(layout.range, R"(layout must be "BS3NH" or "SBN3H")");
  return stacked_attention(start.to_string() == "split", with_bias, is_sequence_first, names);
}

}  // namespace

Pattern product(bool is_transposed, Annotated& names) {
  const Pattern lhs = names.name("lhs");
  const Pattern rhs = names.name("rhs");
  return names.name("root", is_op("matmul")(lhs, is_transposed ? is_op("permute_dims")(rhs) : rhs));
}

Pattern dequantized(Pattern value, Annotated& names) {
  const Pattern scale = names.name("scale", is_const());
  return is_op("dequantize")(value, scale, names.name("zp", is_const()));
}

Pattern scaled_twice(Pattern value, Annotated& names) {
  const std::vector<Pattern> scales = inputs(names, {"scaleA", "scaleB"});
  const Scalars one{int_imm(1)};
  return is_op("astype")(value * (scales[0].has_shape(one) * scales[1].has_shape(one)));
}

Pattern with_residual(Pattern branch, Pattern op, Annotated& names) {
  const Pattern residual = names.name("residual");
  return op(branch, residual) | op(residual, branch);
}

Pattern plain_attention(bool with_bias, Annotated& names) {
  return attend(inputs(names, {"query", "key", "value"}), with_bias, names);
}

Pattern attention_of_many_lengths(Annotated& names) {
  return is_op("nn.attention_var_len")
      .call(inputs(names, {"query", "key", "value", "seqstart_q", "seqstart_k", "max_seqlen_q",
                           "max_seqlen_k"}));
}

Pattern stacked_attention(bool is_split, bool with_bias, bool is_sequence_first, Annotated& names) {
  const Pattern stack = names.name("stacked_qkv");
  const Pattern split = is_split ? names.name("split", is_op("split")(stack)) : Pattern();
  std::vector<Pattern> operands;
  for (const std::string_view role : {"query", "key", "value"}) {
    const Pattern piece =
        split ? split.item(operands.size())
              : names.name(cat("strided_slice_", role), is_op("strided_slice").call({stack}, true));
    operands.push_back(is_sequence_first
                           ? names.name(cat(role[0], "_transpose"), is_op("permute_dims")(piece))
                           : is_op("reshape")(piece, names.name(cat(role, "_reshape_list"))));
  }
  const Pattern result = attend(operands, with_bias, names);
  return is_sequence_first ? is_op("permute_dims")(result) : result;
}

Pattern layer_norm() { return is_op("nn.layer_norm")(wildcard(), wildcard(), wildcard()); }

Pattern rms_norm(Annotated& names) {
  const Pattern kernel = names.name("gv", is_global());
  return names.name("rms_norm",
                    is_op("call_tir")(kernel, is_tuple({names.name("inp"), wildcard()})));
}

Pattern Annotated::name(Name key, Pattern part) {
  std::erase_if(parts, [&](const auto& entry) { return entry.first == key; });
  return parts.emplace_back(key, part).second;
}

const std::vector<ReadyMade>& ready_made_patterns() {
  static const std::vector<ReadyMade> all{
      {"make_attention_pattern", attention},
      {"make_conv2d_pattern", conv2d},
      {"make_fused_bias_activation_pattern", fused_bias_activation},
      {"make_layer_norm_pattern", [](Arguments&, Annotated&) { return layer_norm(); }},
      {"make_matmul_dequantize_pattern", matmul_dequantize},
      {"make_matmul_multiply_pattern", matmul_multiply},
      {"make_matmul_pattern", matmul},
      {"make_residual_block_pattern", residual_block},
      {"make_rms_norm_pattern", [](Arguments&, Annotated& names) { return rms_norm(names); }},
      {"make_stacked_attention_pattern", stacked},
  };
  return all;
}

Pattern to_op_pattern(const Value& name) {
  const std::string_view written = name.to_string();
  const std::string_view prefix = "relax.";
  if (written.starts_with(prefix) && find_op(written.substr(prefix.size())))
    return is_op(written.substr(prefix.size()));
  const auto known = map_each(
      all_ops(), [&](const Op* op) -> std::string_view { return Name(cat(prefix, op->name)); });
  // Most often a part of the name is missing or wrong, as in "relu" or "R.nn.relu".
  const std::string last = cat(".", written.substr(written.rfind('.') + 1));
  const auto meant =
      std::ranges::find_if(known, [&](std::string_view each) { return each.ends_with(last); });
  fail_at(name.range, "there is no operator ", string_literal(written),
          did_you_mean(meant == known.end() ? written : *meant, known));
}

}  // namespace relax::dpl
