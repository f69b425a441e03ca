#include "core/ir/vdevice.h"

#include <array>
#include <map>

namespace relax {
namespace {

constexpr std::array<std::pair<std::string_view, int64_t>, 10> device_types{{
    {"cpu", 1},
    {"cuda", 2},
    {"opencl", 4},
    {"vulkan", 7},
    {"metal", 8},
    {"vpi", 9},
    {"rocm", 10},
    {"ext_dev", 12},
    {"webgpu", 15},
    {"hexagon", 16},
}};

}  // namespace

std::optional<VDevice> as_vdevice(const Attr& attr) {
  const auto* record = attr.as<OpaqueAttr>();
  if (!record || record->constructor != "I.vdevice") return std::nullopt;
  const List<Attr> parts = record->arguments;
  return VDevice{*parts[0].as<Attrs>(), parts[1].to_int(), parts[2].to_string()};
}

std::vector<VDevice> declared_vdevices(Attrs global_infos) {
  const Attr* declared = global_infos.find("vdevice");
  if (!declared || !declared->as<List<Attr>>()) return {};
  std::vector<VDevice> devices;
  std::map<std::string_view, size_t> seen_of_kind;
  for (const Attr& entry : *declared->as<List<Attr>>()) {
    std::optional<VDevice> device = as_vdevice(entry);
    if (!device) continue;
    device->name = cat(device->kind(), ":", seen_of_kind[device->kind()]++, ":", device->scope);
    devices.push_back(*device);
  }
  return devices;
}

std::optional<size_t> index_of(const std::vector<VDevice>& devices, std::string_view name) {
  for (size_t i = 0; i < devices.size(); ++i) {
    if (devices[i].name == name) return i;
  }
  return std::nullopt;
}

std::optional<int64_t> device_type_named(std::string_view name) {
  for (const auto& [known, type] : device_types) {
    if (known == name) return type;
  }
  return std::nullopt;
}

int64_t device_type_of(const VDevice& device) {
  const Name kind = device.kind();
  // Any other target, such as "llvm" or "c", is for the processor.
  return device_type_named(kind == "nvptx" ? "cuda" : kind).value_or(*device_type_named("cpu"));
}

}  // namespace relax
