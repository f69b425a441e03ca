#include "core/script/read/devices.h"

#include <array>
#include <charconv>
#include <map>

#include "core/script/read/targets.h"

namespace relax::script {
namespace {

// The numbers are DLPack's.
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

std::optional<Value> call_device_builtin(Arguments& arguments) {
  const std::string_view callee = arguments.callee();
  if (callee == "I.dummy_global_info") return OpaqueAttr{callee, {}};
  if (callee == "I.vdevice") {
    const Attrs target = read_target(arguments.required("target"));
    const int64_t id = arguments.get("vdevice_id", 0).to_int();
    return OpaqueAttr{callee, {target, id, arguments.get("memory_scope", "global").to_string()}};
  }
  if (callee == "R.device") {
    const int64_t type = arguments.required("device_type").to_int();
    return Items{{type, arguments.get("index", 0).to_int()}};
  }
  for (const auto& [name, type] : device_types) {
    if (callee == cat("R.", name) || callee == cat("tvm.", name))
      return Items{{type, arguments.get("dev_id", 0).to_int()}};
  }
  return std::nullopt;
}

Name find_vdevice(Attrs global_infos, const Value& written) {
  const std::string_view text = written.to_string();
  const std::string_view kind = text.substr(0, text.find(':'));
  size_t wanted = 0;
  if (kind != text)
    std::from_chars(text.data() + kind.size() + 1, text.data() + text.size(), wanted);

  const Attr* declared = global_infos.find("vdevice");
  const List<Attr> devices =
      declared && declared->as<List<Attr>>() ? *declared->as<List<Attr>>() : List<Attr>();
  std::map<std::string_view, size_t> seen_of_kind;
  for (size_t i = 0; i < devices.size(); ++i) {
    const auto* record = devices[i].as<OpaqueAttr>();
    if (!record || record->constructor != "I.vdevice") continue;
    const Name own_kind = record->arguments[0].as<Attrs>()->at("kind").to_string();
    const size_t index = seen_of_kind[own_kind]++;
    if (kind == "vdevice" ? i == wanted : kind == own_kind && index == wanted) {
      return cat(own_kind, ":", index, ":", record->arguments[2].to_string());
    }
  }
  fail_at(written.range, "the module declares no device ", string_literal(text),
          "; add it with I.module_global_infos({\"vdevice\": [I.vdevice(...)]})");
}

}  // namespace relax::script
