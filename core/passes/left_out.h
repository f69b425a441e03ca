// The passes of TVM that we lack, so that one of them is not taken for a slip.
#pragma once

#include <string>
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

// Fails with `name` as the subject, so that a program can offer to go on without that pass.
[[noreturn]] void refuse_pass(std::string_view name, std::string message);

}  // namespace relax
