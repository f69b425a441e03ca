// The JSON is a flat list of nodes that refer to each other by index. A tensor is base64 of a
// header and then its bytes.

#include "core/script/metadata.h"

#include <array>
#include <nlohmann/json.hpp>

#include "core/support/base64.h"
#include "core/support/limits.h"

namespace relax::script {
namespace {

using Json = nlohmann::ordered_json;

// Followed by `rank` sizes and the count of bytes, each 64 bits.
struct TensorHeader {
  uint64_t magic = 0xDD5E40F096B4A13F;
  uint64_t reserved = 0;
  int32_t device_type = 1;  // CPU
  int32_t device_id = 0;
  int32_t rank = 0;
  uint8_t code = 0;
  uint8_t bits = 0;
  uint16_t lanes = 1;
};

// The numbers are DLPack's.
constexpr std::array<std::pair<DType::Code, uint8_t>, 8> dtype_codes{{
    {DType::Code::Int, 0},
    {DType::Code::UInt, 1},
    {DType::Code::Float, 2},
    {DType::Code::BFloat, 4},
    {DType::Code::Bool, 6},
    {DType::Code::Float8E4M3, 10},
    {DType::Code::Float8E5M2, 12},
    {DType::Code::Float4E2M1, 17},
}};

template <typename T>
T take(std::string_view& bytes) {
  if (bytes.size() < sizeof(T)) fail("a constant in the metadata is cut short");
  T value;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

template <typename T>
void put(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

TensorData decode_tensor(std::string_view encoded) {
  const std::optional<std::string> decoded = from_base64(encoded);
  if (!decoded) fail("a constant in the metadata is not base64");
  std::string_view bytes = *decoded;
  const auto header = take<TensorHeader>(bytes);
  if (header.magic != TensorHeader().magic || header.rank < 0 ||
      header.rank > limits::tensor_rank) {
    fail("a constant in the metadata is damaged");
  }
  DType dtype;
  for (const auto& [code, number] : dtype_codes) {
    if (number == header.code) dtype = {code, header.bits};
  }
  if (dtype.is_uint() && dtype.bits == 1) dtype = dtypes::boolean;  // As older releases write it.
  if (dtype.is_void() || header.lanes != 1 || dtype.bits % 8 != 0 ||
      DType::parse(cat(dtype)) != dtype) {
    fail("the dtype of a constant in the metadata is not supported");
  }
  std::vector<int64_t> shape;
  auto expected_bytes = static_cast<double>(dtype.bytes());
  for (int i = 0; i < header.rank; ++i) {
    shape.push_back(take<int64_t>(bytes));
    if (shape.back() < 0) fail("a constant in the metadata is damaged");
    expected_bytes *= static_cast<double>(shape.back());
  }
  take<int64_t>(bytes);
  if (expected_bytes != static_cast<double>(bytes.size()))
    fail("a constant in the metadata has more or fewer values than its shape");
  return {dtype, shape, {reinterpret_cast<const std::byte*>(bytes.data()), bytes.size()}};
}

std::string encode_tensor(const TensorData& tensor) {
  const uint8_t code =
      std::ranges::find(dtype_codes, tensor.dtype.code, &std::pair<DType::Code, uint8_t>::first)
          ->second;
  std::string bytes;
  put(bytes, TensorHeader{.rank = static_cast<int32_t>(tensor.shape.size()),
                          .code = code,
                          .bits = tensor.dtype.bits});
  for (const int64_t size : tensor.shape) put(bytes, size);
  put(bytes, static_cast<int64_t>(tensor.bytes.size()));
  bytes.append(reinterpret_cast<const char*>(tensor.bytes.begin()), tensor.bytes.size());
  return to_base64(bytes);
}

// Up to TVM 0.21, a node's fields are strings, and the tensors have a list of their own.
Metadata tables_in_older(const nlohmann::json& graph) {
  const auto node = [&](const nlohmann::json& index) -> const nlohmann::json& {
    return graph.at("nodes").at(index.get<size_t>());
  };
  std::vector<const Constant*> tensors;
  for (const nlohmann::json& tensor : graph.at("b64ndarrays"))
    tensors.push_back(constant(decode_tensor(tensor.get_ref<const std::string&>())));
  Metadata metadata;
  const nlohmann::json& table = node(graph.at("root"));
  for (size_t i = 0; i < table.at("keys").size(); ++i) {
    if (table.at("keys").at(i).get_ref<const std::string&>() != constant_table) continue;
    for (const nlohmann::json& index : node(table.at("data").at(i)).at("data")) {
      const auto number =
          nlohmann::json::parse(node(index).at("attrs").at("data").get_ref<const std::string&>())
              .get<size_t>();
      if (number >= tensors.size()) fail("a constant in the metadata is damaged");
      metadata.constants.push_back(tensors[number]);
    }
  }
  return metadata;
}

Metadata tables_in(const nlohmann::json& graph) {
  if (graph.contains("b64ndarrays")) return tables_in_older(graph);
  const auto data_of = [&](const nlohmann::json& index) -> const nlohmann::json& {
    return graph.at("nodes").at(index.get<size_t>()).at("data");
  };
  Metadata metadata;
  std::unordered_map<size_t, const Constant*> decoded;
  const nlohmann::json& table = data_of(graph.at("root_index"));
  for (size_t i = 0; i < table.size(); i += 2) {
    const auto& key = data_of(table.at(i)).get_ref<const std::string&>();
    for (const nlohmann::json& index : data_of(table.at(i + 1))) {
      if (key == string_table)
        metadata.strings.emplace_back(data_of(index).get_ref<const std::string&>());
      if (key == tensor_table)
        metadata.tensors.push_back(decode_tensor(data_of(index).get_ref<const std::string&>()));
      if (our_spelling({}, key) != constant_table) continue;
      const nlohmann::json& tensor = data_of(index).at(key == constant_table ? "data" : "value");
      const Constant*& value = decoded[tensor.get<size_t>()];
      if (!value) value = constant(decode_tensor(data_of(tensor).get_ref<const std::string&>()));
      metadata.constants.push_back(value);
    }
  }
  return metadata;
}

}  // namespace

Metadata read_metadata(std::string_view json) {
  try {
    return tables_in(nlohmann::json::parse(json));
  } catch (const nlohmann::json::exception&) {
    fail("the metadata is damaged; print the module again with mod.script(show_meta=True)");
  }
}

std::string write_metadata(const Metadata& metadata, Dialect dialect) {
  Json nodes = Json::array();
  const auto add = [&](std::string_view type, Json data) {
    nodes.push_back({{"type", spelling_in(dialect, type)}, {"data", std::move(data)}});
    return nodes.size() - 1;
  };
  size_t none = 0;
  const std::string type_field(spelling_in(dialect, "struct_info_"));
  // From 0.27, a dtype and an integer are nodes of their own.
  const bool is_boxed = dialect >= Dialect::V0_27;
  const auto add_dtype = [&](DType dtype) {
    return is_boxed ? Json(add("ir.PrimType", {{"span", none}, {"dtype", cat(dtype)}}))
                    : Json(cat(dtype));
  };
  const auto add_size = [&](int64_t size) {
    const Json dtype = add_dtype(dtypes::int64);
    return add("ir.IntImm", {{"span", none},
                             {is_boxed ? "ty" : "dtype", dtype},
                             {"value", is_boxed ? Json(add("int", size)) : Json(size)}});
  };
  const auto add_tensor = [&](const TensorData& data) {
    return add(tensor_table, encode_tensor(data));
  };
  const auto add_constant = [&](const Constant* value) {
    const TensorData& data = value->data;
    const size_t sizes = add("ffi.Array", map_each(data.shape, add_size));
    const size_t shape_type = add("relax.ShapeStructInfo",
                                  {{"span", none}, {"values", sizes}, {"ndim", data.shape.size()}});
    const size_t shape =
        add("relax.expr.ShapeExpr", {{"span", none}, {type_field, shape_type}, {"values", sizes}});
    const size_t type = add("relax.TensorStructInfo", {{"span", none},
                                                       {"shape", shape},
                                                       {"dtype", add_dtype(data.dtype)},
                                                       {"vdevice", none},
                                                       {"ndim", data.shape.size()}});
    const size_t tensor = add_tensor(data);
    return add(constant_table,
               {{"span", none}, {type_field, type}, {is_boxed ? "value" : "data", tensor}});
  };
  std::vector<size_t> tables;
  if (!metadata.constants.empty()) {
    tables.push_back(add(string_table, spelling_in(dialect, constant_table)));
    none = nodes.size();
    nodes.push_back({{"type", "None"}});
    tables.push_back(add("ffi.Array", map_each(metadata.constants, add_constant)));
  }
  if (!metadata.strings.empty()) {
    tables.push_back(add(string_table, string_table));
    tables.push_back(add("ffi.Array", map_each(metadata.strings, [&](std::string_view text) {
                           return add(string_table, text);
                         })));
  }
  if (!metadata.tensors.empty()) {
    tables.push_back(add(string_table, tensor_table));
    tables.push_back(add("ffi.Array", map_each(metadata.tensors, add_tensor)));
  }
  const size_t root = add("ffi.Map", tables);
  const std::string version =
      name_of(dialect) +
      (dialect == Dialect::V0_25 || dialect == Dialect::V0_27 ? ".0.post1" : ".0");
  const Json graph{
      {"root_index", root}, {"nodes", std::move(nodes)}, {"metadata", {{"tvm_version", version}}}};
  const std::string text = graph.dump(2, ' ', false, Json::error_handler_t::replace);
  // TVM breaks the line inside an empty array too.
  std::string laid_out;
  size_t copied = 0;
  for (size_t at = 0; (at = text.find("[]\n", copied)) != std::string::npos; copied = at + 1)
    laid_out += cat(std::string_view(text).substr(copied, at + 1 - copied), "\n      ");
  return laid_out.append(text, copied);
}

}  // namespace relax::script
