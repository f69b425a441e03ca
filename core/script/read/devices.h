// Virtual devices: the places, declared by a module, where its tensors may live.
#pragma once

#include "core/script/read/value.h"

namespace relax::script {

// `I.vdevice(...)`, which a pipeline writes as `tvm.ir.VDevice(...)`.
Value read_vdevice(Arguments& arguments);

// The values of `I.module_global_infos`, and R.device, R.cpu and their kin, which give a device's
// type and index. Nothing for other names.
std::optional<Value> call_device_builtin(Arguments& arguments);

// The full name, such as "cuda:1:global", of the device that `written` picks from `global_infos`:
// "cuda:1" is the second of that kind, and "vdevice:1" the second of all.
Name find_vdevice(Attrs global_infos, const Value& written);

}  // namespace relax::script
