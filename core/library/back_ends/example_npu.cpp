// The back end of TVM's tutorial on bringing one's own code generator. It takes single operators,
// and a relu after a product or a convolution.

#include "core/library/back_ends/back_end.h"

namespace relax::library::back_ends {
namespace {

// An operand without a name is not among the annotations.
Offer single(std::string name, std::string_view op, std::initializer_list<Name> operands) {
  Offer offer{std::move(name), {}};
  dpl::Annotated& names = offer.pattern;
  const auto parts =
      map_each(operands, [&](Name key) { return key.empty() ? dpl::wildcard() : names.name(key); });
  names.pattern = names.name("root", dpl::is_op(op).call(parts));
  return offer;
}

Offer with_relu(Offer offer, Name inner) {
  offer.pattern.name(inner, offer.pattern.pattern);
  offer = activated(offer, "relu");
  offer.pattern.name("root", offer.pattern.pattern);
  offer.name += "_fused";
  return offer;
}

}  // namespace

Offers example_npu() {
  Offers offers;
  for (const char* op : {"quantize", "dequantize"}) offers.push_back(single(op, op, {"input"}));
  for (const char* op : {"add", "multiply", "subtract", "divide"})
    offers.push_back(single(op, op, {"input1", "input2"}));
  for (const char* op : {"relu", "gelu", "softmax"})
    offers.push_back(single(op, cat("nn.", op), {"input"}));
  offers.push_back(single("batch_norm", "nn.batch_norm", {"input", "", "", "", ""}));
  for (const char* op : {"max_pool2d", "avg_pool2d"})
    offers.push_back(single(op, cat("nn.", op), {"input"}));

  const auto weighted = [](const char* name, std::string_view op) {
    return single(name, op, {"input", "weight"});
  };
  Offer depthwise = weighted("depthwise_conv2d", "nn.conv2d");
  depthwise.accepts = [](const PatternContext& match) {
    return match.matched_expr->attrs.at("groups").to_int() > 1;
  };
  offers.insert(offers.end(), {weighted("dense", "matmul"), weighted("matmul", "matmul"),
                               weighted("conv1d", "nn.conv1d"), weighted("conv2d", "nn.conv2d"),
                               depthwise, with_relu(weighted("matmul", "matmul"), "matmul"),
                               with_relu(weighted("conv2d", "nn.conv2d"), "conv")});
  return offers;
}

}  // namespace relax::library::back_ends
