// Operators that the runtime carries out itself: shapes as values, printing and devices.
#pragma once

#include "core/builder/op.h"

namespace relax::ops {

extern const Op shape_of;
extern const Op shape_to_tensor;
extern const Op tensor_to_shape;
extern const Op null_value;
extern const Op to_vdevice;
extern const Op hint_on_device;
extern const Op stop_lift_params;

std::vector<const Op*> runtime_ops();

inline StructInfo gives_nothing(const CallSite& /*site*/) { return tuple_sinfo({}); }
inline StructInfo same_as_operand(const CallSite& site) { return site.arg(0)->sinfo; }
// An operator's `expand`, where the runtime has a function of its name, with no effects.
Expr call_runtime_purely(const Call* call, Builder& builder);

}  // namespace relax::ops
