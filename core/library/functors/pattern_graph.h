// `PatternContext`: the patterns that are made inside its `with` must all match together.
#pragma once

#include "core/analysis/patterns/pattern.h"
#include "core/python/value.h"

namespace relax::library {

struct PatternGraph final : python::MutableObject {
  std::string_view class_name() const override { return "tvm.relax.dpl.PatternContext"; }

  std::vector<dpl::Pattern> made;
  PatternGraph* outer = nullptr;
};

}  // namespace relax::library
