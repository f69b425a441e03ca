// Short ways to write a record's attributes. One without a fallback is required.
#pragma once

#include "core/builder/op.h"

namespace relax::ops {

using Fallback = std::optional<Attr>;
inline const Attr none;

inline AttrSpec bool_attr(std::string_view name, bool fallback) {
  return {name, AttrSpec::Type::Bool, fallback};
}
inline AttrSpec int_attr(std::string_view name, Fallback fallback = {}) {
  return {name, AttrSpec::Type::Int, fallback};
}
inline AttrSpec ints_attr(std::string_view name, Fallback fallback = {}) {
  return {name, AttrSpec::Type::Ints, fallback};
}
inline AttrSpec float_attr(std::string_view name, Fallback fallback = {}) {
  return {name, AttrSpec::Type::Float, fallback};
}
inline AttrSpec dtype_attr(std::string_view name, Fallback fallback = {}) {
  return {name, AttrSpec::Type::DType, fallback};
}
inline AttrSpec string_attr(std::string_view name, Fallback fallback = {}) {
  return {name, AttrSpec::Type::String, fallback};
}
inline AttrSpec or_none(AttrSpec spec) {
  spec.accepts_none = true;
  return spec;
}

}  // namespace relax::ops
