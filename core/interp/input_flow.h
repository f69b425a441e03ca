// What a function needs of its inputs, as told by the kernels that they flow into. Every operator runs
// through a kernel, so this holds for a module at any stage of lowering.
#pragma once

#include <optional>
#include <vector>

#include "core/ir/expr.h"

namespace relax::interp {

// Of two that an input must lie in, the later one is taken.
enum class Domain : uint8_t { Any, NotZero, Positive, AboveOne, ZeroOrOne };

struct InputNeed {
  Domain domain = Domain::Any;
  std::optional<int64_t> bound{};  // For an index.

  friend bool operator==(const InputNeed&, const InputNeed&) = default;
};

// Inputs by their numbers. A value that many lead to has none listed, since none of them decides it.
using InputSet = std::vector<size_t>;

// How a tensor or a scalar depends on the inputs.
struct Flow {
  InputSet terms{};               // It is a polynomial in these,
  InputSet signs{};               // is positive if these are,
  InputSet scales{};              // and grows in proportion to these.
  bool is_copy = false;           // Its elements are an input's own.
  bool is_activation = false;     // It has come through a sum of products.
  double magnitude = 1;           // Of a usual element.
  double stride = 1;              // What `terms` have been multiplied by.
  std::optional<double> value{};  // Where it is one number throughout.
  size_t identity = 0;            // The same for a value and its casts; 0 for none.
};

struct FlowArgument {
  Flow flow{};
  std::vector<int64_t> shape{};
  bool is_written = false;  // By the kernel, whose `flow` this then is.
};

class InputFlows {
 public:
  // An input that `is_fixed` is never scaled.
  explicit InputFlows(std::vector<bool> is_fixed)
      : needs(is_fixed.size()), is_scaled_(std::move(is_fixed)) {}

  Flow of_input(size_t input, DType dtype);

  // Follows the inputs through one call, adding to `needs`. Gives the inputs that must be scaled before
  // it, each with its factor, for a sum of products to come out near 1.
  std::vector<std::pair<size_t, double>> follow(const PrimFunc* kernel,
                                                std::vector<FlowArgument>& arguments);

  std::vector<InputNeed> needs;

 private:
  class Call;

  std::vector<bool> is_scaled_;
  size_t identities_ = 0;
};

}  // namespace relax::interp
