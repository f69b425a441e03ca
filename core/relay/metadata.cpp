// A tensor stays encoded as it was read: no Relay pass here looks at its values.

#include "core/relay/metadata.h"

#include <nlohmann/json.hpp>

#include "core/ir/numbers.h"
#include "core/relay/literals.h"
#include "core/script/stored_tensors.h"

namespace relax::relay {
namespace {

constexpr std::string_view constant_table = "relay.Constant";

Node decode_constant(std::string_view encoded) {
  const auto [dtype, shape, bytes] = script::decode_tensor(encoded);
  uint64_t bits = 0;  // Of a scalar.
  bytes.copy(reinterpret_cast<char*>(&bits), sizeof bits);
  if (shape.empty() && !integer_literal(0, dtype).empty())
    return integer_constant(wrap_to(dtype, bits), dtype);
  if (shape.empty() && !real_literal(0, dtype).empty())
    return real_constant(float_from_bits(dtype, bits), dtype);
  return {.kind = Kind::Constant,
          .type = tensor_type(Shape(shape.begin(), shape.end()), dtype),
          .data = encoded};
}

}  // namespace

std::vector<Expr> read_metadata(std::string_view json) {
  try {
    const auto graph = nlohmann::json::parse(json);
    return map_each(script::tensors_in_older(graph, constant_table),
                    [](const std::string* encoded) { return make(decode_constant(*encoded)); });
  } catch (const nlohmann::json::exception&) {
    fail(
        "the metadata is damaged or cut short; paste all of it, or delete it to have the "
        "constants typed from their comments");
  }
}

// A flat list of nodes that refer to each other by index, where 0 is null.
std::string write_metadata(const std::vector<Expr>& constants) {
  using Json = nlohmann::ordered_json;
  const Json any_device{{"device_type_int", "-1"},
                        {"memory_scope", "4"},
                        {"target", "0"},
                        {"virtual_device_id", "-1"}};
  Json nodes{
      {{"type_key", ""}},
      {{"type_key", "Map"}, {"keys", Json::array({constant_table})}, {"data", Json::array({2})}},
      {{"type_key", "Array"}, {"data", Json::array()}},
      {{"type_key", "VirtualDevice"}, {"attrs", any_device}},
      {{"type_key", "runtime.String"}}};
  Json tensors = Json::array();
  for (const Expr constant : constants) {
    const Json fields{{"_checked_type_", "0"},
                      {"data", cat(tensors.size())},
                      {"span", "0"},
                      {"virtual_device_", "3"}};
    nodes[2]["data"].push_back(nodes.size());
    nodes.push_back({{"type_key", constant_table}, {"attrs", fields}});
    tensors.push_back(std::string(constant->data));
  }
  const Json graph{{"root", 1},
                   {"nodes", std::move(nodes)},
                   {"b64ndarrays", std::move(tensors)},
                   {"attrs", {{"tvm_version", "0.16.dev0"}}}};
  return graph.dump(2);
}

}  // namespace relax::relay
