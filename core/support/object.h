#pragma once

#include <functional>
#include <string_view>

namespace relax {

// What a pipeline names that is no IR: a pass, a pattern, a callback. Its maker keeps it alive.
struct Object {
  virtual ~Object() = default;
  // For messages: "a pass".
  virtual std::string_view describe() const = 0;
  // The class that a script sees.
  virtual std::string_view python_class() const { return "object"; }
};

// Stands where TVM takes a Python function.
template <typename Signature>
struct Callback : Object {
  explicit Callback(std::function<Signature> call) : call(std::move(call)) {}
  std::string_view describe() const override { return "a callback of another kind"; }

  std::function<Signature> call;
};

}  // namespace relax
