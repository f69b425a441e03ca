// What a module costs, in numbers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/ir/module.h"

namespace relax {

// Memory that is allocated once, and the tensors that live in it in turn.
struct Storage {
  struct Tensor {
    std::string name;
    std::string type;
    std::optional<int64_t> bytes;  // Nothing where a size is symbolic.
    size_t first;                  // The bindings of its function where it is made and last used.
    size_t last;
    Origins origins;
  };

  std::string function;
  std::string name;
  std::optional<int64_t> bytes;
  std::vector<Tensor> tensors{};
};

// The bodies of fused and offloaded functions do not count: each is one call.
struct Figures {
  size_t calls = 0;  // That compute something; allocation and the machine's builtins do not.
  size_t kernels = 0;
  // Of the tensors and storage that functions make and do not return. Views take none.
  int64_t intermediate_bytes = 0;
  bool has_unknown_sizes = false;  // Those are left out of the bytes.
  std::vector<Storage> storages;
};

Figures figures_of(const Module& module);

}  // namespace relax
