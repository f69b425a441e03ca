#include "core/script/stored_tensors.h"

#include <array>
#include <nlohmann/json.hpp>

#include "core/support/base64.h"
#include "core/support/diagnostic.h"
#include "core/support/limits.h"

namespace relax::script {
namespace {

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

DType dtype_of(const TensorHeader& header) {
  DType dtype;
  for (const auto& [code, number] : dtype_codes) {
    if (number == header.code) dtype = {code, header.bits};
  }
  if (dtype.is_uint() && dtype.bits == 1) dtype = dtypes::boolean;  // As older releases write it.
  if (dtype.is_void() || header.lanes != 1 || DType::parse(cat(dtype)) != dtype)
    unsupported("the dtype of a constant in the metadata is not supported");
  return dtype;
}

}  // namespace

DecodedTensor decode_tensor(std::string_view encoded) {
  const std::optional<std::string> decoded = from_base64(encoded);
  if (!decoded) fail("a constant in the metadata is not base64");
  std::string_view bytes = *decoded;
  const auto header = take<TensorHeader>(bytes);
  if (header.magic != TensorHeader().magic || header.rank < 0 ||
      header.rank > limits::tensor_rank) {
    fail("a constant in the metadata is damaged");
  }
  const DType dtype = dtype_of(header);
  std::vector<int64_t> shape;
  auto expected_bytes = static_cast<double>(dtype.bytes());
  for (int i = 0; i < header.rank; ++i) {
    shape.push_back(take<int64_t>(bytes));
    if (shape.back() < 0) fail("a constant in the metadata is damaged");
    expected_bytes *= static_cast<double>(shape.back());
  }
  take<int64_t>(bytes);
  if (dtype.bits % 8 == 0 && expected_bytes != static_cast<double>(bytes.size()))
    fail("a constant in the metadata has more or fewer values than its shape");
  return {dtype, shape, std::string(bytes)};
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

size_t index_from(const nlohmann::json& number) {
  return std::min<uint64_t>(number.get_ref<const nlohmann::json::number_unsigned_t&>(), SIZE_MAX);
}

// There, a node's fields are strings, and the tensors have a list of their own.
std::vector<const std::string*> tensors_in_older(const nlohmann::json& graph,
                                                 std::string_view table) {
  const auto node = [&](const nlohmann::json& index) -> const nlohmann::json& {
    return graph.at("nodes").at(index_from(index));
  };
  std::vector<const std::string*> tensors;
  const nlohmann::json& root = node(graph.at("root"));
  if (!root.contains("keys")) return tensors;
  for (size_t i = 0; i < root.at("keys").size(); ++i) {
    if (root.at("keys").at(i).get_ref<const std::string&>() != table) continue;
    for (const nlohmann::json& index : node(root.at("data").at(i)).at("data")) {
      const auto& field = node(index).at("attrs").at("data").get_ref<const std::string&>();
      const size_t number = index_from(nlohmann::json::parse(field));
      tensors.push_back(&graph.at("b64ndarrays").at(number).get_ref<const std::string&>());
    }
  }
  return tensors;
}

}  // namespace relax::script
