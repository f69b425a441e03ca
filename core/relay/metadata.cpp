// The JSON is a flat list of nodes that refer to each other by index. A tensor is base64 of a
// header and then its bytes, and stays so: no Relay pass here looks at a tensor's values.

#include "core/relay/metadata.h"

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/ir/numbers.h"
#include "core/support/base64.h"
#include "core/support/limits.h"

namespace relax::relay {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view constant_table = "relay.Constant";

// Reads a little-endian number of `size` bytes.
uint64_t take(std::string_view& bytes, size_t size) {
  if (bytes.size() < size) fail("a constant in the metadata is cut short");
  uint64_t value = 0;
  std::memcpy(&value, bytes.data(), size);
  bytes.remove_prefix(size);
  return value;
}

// From DLPack's code, bits and lanes.
DType take_dtype(std::string_view& bytes) {
  static constexpr std::array names{"int", "uint", "float", "handle", "bfloat"};
  const uint64_t code = take(bytes, 1);
  const uint64_t bits = take(bytes, 1);
  const uint64_t lanes = take(bytes, 2);
  if (code == 1 && bits == 1) return dtypes::boolean;
  const auto dtype = code < names.size() ? DType::parse(cat(names[code], bits)) : std::nullopt;
  if (!dtype || lanes != 1) fail("the dtype of a constant in the metadata is not supported");
  return *dtype;
}

Node decode_constant(std::string_view encoded) {
  const std::optional<std::string> decoded = from_base64(encoded);
  if (!decoded) fail("a constant in the metadata is not base64");
  std::string_view bytes = *decoded;
  const uint64_t magic = take(bytes, 8);
  take(bytes, 8);  // Reserved.
  take(bytes, 8);  // The device.
  const uint64_t rank = take(bytes, 4);
  if (magic != 0xDD5E40F096B4A13F || rank > limits::tensor_rank)
    fail("a constant in the metadata is damaged");
  const DType dtype = take_dtype(bytes);
  Shape shape;
  while (shape.size() < rank) shape.emplace_back(static_cast<int64_t>(take(bytes, 8)));
  if (take(bytes, 8) != bytes.size()) fail("a constant in the metadata is cut short");

  if (rank == 0 && !integer_literal(0, dtype).empty())
    return integer_constant(wrap_to(dtype, take(bytes, dtype.bytes())), dtype);
  if (rank == 0 && !real_literal(0, dtype).empty())
    return real_constant(float_from_bits(dtype, take(bytes, dtype.bytes())), dtype);
  return {.kind = Kind::Constant, .type = tensor_type(shape, dtype), .data = encoded};
}

}  // namespace

std::string integer_literal(int64_t value, DType dtype) {
  if (dtype == dtypes::boolean) return value != 0 ? "True" : "False";
  if (!dtype.is_int() || dtype.bits < 16) return "";
  return dtype.bits == 32 ? cat(value) : cat(value, "i", int{dtype.bits});
}

std::string real_literal(double value, DType dtype) {
  if (dtype.code != DType::Code::Float) return "";
  return cat(short_float(value), "f", dtype.bits == 32 ? "" : cat(int{dtype.bits}));
}

Node integer_constant(int64_t value, DType dtype) {
  return {.kind = Kind::Constant,
          .name = integer_literal(value, dtype),
          .type = tensor_type({}, dtype),
          .index = value};
}

Node real_constant(double value, DType dtype) {
  value = round_to(dtype, value);
  return {.kind = Kind::Constant,
          .name = real_literal(value, dtype),
          .type = tensor_type({}, dtype),
          .index = std::bit_cast<int64_t>(value)};
}

std::vector<Expr> read_metadata(std::string_view json) {
  std::vector<Expr> constants;
  try {
    const Json all = Json::parse(json, [](int depth, Json::parse_event_t, const Json&) {
      if (depth > 16) fail("the metadata is damaged: it is nested too deeply");
      return true;
    });
    const auto node_at = [&](const Json& index) -> const Json& {
      return all.at("nodes").at(index.get<size_t>());
    };
    const Json& root = node_at(all.at("root"));
    const Json tables = root.value("keys", Json::array());
    for (size_t i = 0; i < tables.size(); ++i) {
      if (tables.at(i).get<std::string>() != constant_table) continue;
      for (const Json& index : node_at(root.at("data").at(i)).at("data")) {
        const Json tensor = Json::parse(node_at(index).at("attrs").at("data").get<std::string>());
        const Json& encoded = all.at("b64ndarrays").at(tensor.get<size_t>());
        constants.push_back(make(decode_constant(encoded.get_ref<const std::string&>())));
      }
    }
  } catch (const Json::exception&) {
    fail(
        "the metadata is damaged or cut short; paste all of it, or delete it to have the "
        "constants typed from their comments");
  }
  return constants;
}

std::string write_metadata(const std::vector<Expr>& constants) {
  Json all = Json::parse(R"({"root": 1, "nodes": [
      {"type_key": ""},
      {"type_key": "Map", "keys": ["relay.Constant"], "data": [2]},
      {"type_key": "Array", "data": []},
      {"type_key": "VirtualDevice", "attrs":
          {"device_type_int": "-1", "memory_scope": "4", "target": "0", "virtual_device_id": "-1"}},
      {"type_key": "runtime.String"}],
    "b64ndarrays": [], "attrs": {"tvm_version": "0.16.dev0"}})");
  Json entry = Json::parse(R"({"type_key": "relay.Constant", "attrs":
      {"_checked_type_": "0", "data": "0", "span": "0", "virtual_device_": "3"}})");
  for (const Expr constant : constants) {
    entry["attrs"]["data"] = cat(all["b64ndarrays"].size());
    all["nodes"][2]["data"].push_back(all["nodes"].size());
    all["nodes"].push_back(entry);
    all["b64ndarrays"].push_back(std::string(constant->data));
  }
  return all.dump(2);
}

}  // namespace relax::relay
