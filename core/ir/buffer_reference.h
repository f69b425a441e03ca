// A whole buffer as a value, which is how a block's annotation names one.
#pragma once

#include "core/ir/tir.h"

namespace relax {

inline Scalar buffer_reference(Buffer buffer) {
  return make_scalar(
      {.kind = ScalarKind::Call, .dtype = dtypes::handle, .name = "buffer", .buffer = buffer});
}

inline bool is_buffer_reference(Scalar scalar) {
  return scalar->kind == ScalarKind::Call && scalar->buffer;
}

}  // namespace relax
