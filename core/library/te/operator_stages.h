#pragma once

#include "core/library/te/graph.h"

namespace relax::library::te {

// Where a function of topi is not quite the operator.
struct Variation {
  DType read_as{};               // Each element is converted to this as it is read.
  Name stage_name{};             // Of a kernel of one stage.
  bool gives_positions = false;  // They are counted as the indices are.
  bool counts_wide = false;      // In int64, whatever the shapes are written in.
};

// Adds the stages of the operator's kernel to the graph, reading the tensors among `arguments`, and
// gives its outputs.
std::vector<Tensor> apply_operator(Host& host, std::string_view name, Arguments arguments,
                                   const Variation& variation = {});

// A tensor whose elements `element` gives.
Tensor map(Host& host, Name name, const Axes& axes, FunctionRef<Scalar(const Index&)> element);
// The same, where each is `term` reduced along `along`.
Tensor reduced(Host& host, Name name, Reducer reducer, const Axes& axes, const Axes& along,
               Scalar term, Attrs annotations = {});

}  // namespace relax::library::te
