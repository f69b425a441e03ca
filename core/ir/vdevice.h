// Virtual devices: the places, declared by a module, where its tensors may live.
#pragma once

#include <optional>
#include <vector>

#include "core/ir/attrs.h"

namespace relax {

struct VDevice {
  Attrs target;
  int64_t id;  // Which of the machine's devices of that kind.
  Name scope;
  Name name{};  // In types: "cuda:1:global" is the module's second device of the kind "cuda".

  Name kind() const { return target.at("kind").to_string(); }
  // As `I.module_global_infos` holds it.
  OpaqueAttr to_attr() const { return {"I.vdevice", {target, id, scope}}; }
};

// Without its name, which depends on the others.
std::optional<VDevice> as_vdevice(const Attr& attr);

// In the order of their declaration, which is how allocations number them.
std::vector<VDevice> declared_vdevices(Attrs global_infos);

// The position of the device called `name`.
std::optional<size_t> index_of(const std::vector<VDevice>& devices, std::string_view name);

// DLPack's number for a kind of device, such as "cpu" or "cuda".
std::optional<int64_t> device_type_named(std::string_view name);
// The same for the device that runs the code of `device`'s target.
int64_t device_type_of(const VDevice& device);

}  // namespace relax
