// A tensor as the metadata of TVMScript and of Relay stores it: base64 of a header and its bytes.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "core/ir/tensor_data.h"

namespace relax::script {

// Outside the arena, since not every reader keeps the bytes.
struct DecodedTensor {
  DType dtype;
  std::vector<int64_t> shape;
  std::string bytes;
};

DecodedTensor decode_tensor(std::string_view encoded);
std::string encode_tensor(const TensorData& tensor);

// Throws the JSON library's exception for a number that is negative or not whole.
size_t index_from(const nlohmann::json& number);

// The encoded tensor of each constant in `table`, from the JSON of TVM up to 0.21. They point into
// `graph`. Throws the JSON library's exceptions.
std::vector<const std::string*> tensors_in_older(const nlohmann::json& graph,
                                                 std::string_view table);

}  // namespace relax::script
