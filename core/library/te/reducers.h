// What `te.sum(term, axis=k)` gives. It can only be the whole result of a `te.compute`.
#pragma once

#include "core/library/te/graph.h"

namespace relax::library::te {

struct Reduction final : python::Object {
  std::string_view class_name() const override { return "tvm.tirx.Reduce"; }
  std::string describe() const override {
    return "a reduction (which must be the whole result of a te.compute)";
  }

  // Adds the stage that computes it at each position of `spatial`.
  std::vector<Tensor> compute(Host& host, Name name, const Axes& spatial, Attrs annotations) const;

  Index terms;
  Axes axes;
  Scalar condition;  // Null for always.
  Index initial_values;
  bool has_own_start = false;  // Those are not the reducer's identity.
  std::function<Index(const Index& totals, const Index& terms)> combine;
};

}  // namespace relax::library::te
