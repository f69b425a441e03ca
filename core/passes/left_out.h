// The passes of TVM that we lack, so that one of them is not taken for a slip.
#pragma once

#include <string_view>
#include <vector>

namespace relax {

struct LeftOutPasses {
  std::string_view reason;              // Goes on from "it".
  std::vector<std::string_view> names;  // One that ends in a dot is a package.
};

const std::vector<LeftOutPasses>& left_out_passes();

// Fails, with the reason, where `name` is one of them.
void refuse_if_left_out(std::string_view name);

}  // namespace relax
