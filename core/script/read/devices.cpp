#include "core/script/read/devices.h"

#include <charconv>

#include "core/ir/vdevice.h"
#include "core/script/read/targets.h"

namespace relax::script {

Value read_vdevice(Arguments& arguments) {
  const Attrs target = read_target(arguments.required("target"));
  const int64_t id = arguments.get("vdevice_id", 0).to_int();
  return VDevice{target, id, arguments.get("memory_scope", "global").to_string()}.to_attr();
}

std::optional<Value> call_device_builtin(Arguments& arguments) {
  const std::string_view callee = arguments.callee;
  if (callee == "I.dummy_global_info") return OpaqueAttr{callee, {}};
  if (callee == "I.vdevice") return read_vdevice(arguments);
  if (callee == "R.device") {
    const int64_t type = arguments.required("device_type").to_int();
    return Value::tuple({type, arguments.get("index", 0).to_int()});
  }
  if (callee.starts_with("R.") || callee.starts_with("tvm.")) {
    if (const auto type = device_type_named(callee.substr(callee.find('.') + 1)))
      return Value::tuple({*type, arguments.get("dev_id", 0).to_int()});
  }
  return std::nullopt;
}

Name find_vdevice(Attrs global_infos, const Value& written) {
  const std::string_view text = written.to_string();
  const std::string_view kind = text.substr(0, text.find(':'));
  size_t wanted = 0;
  if (kind != text)
    std::from_chars(text.data() + kind.size() + 1, text.data() + text.size(), wanted);

  for (const VDevice& device : declared_vdevices(global_infos)) {
    if ((kind == "vdevice" || kind == device.kind()) && wanted-- == 0) return device.name;
  }
  fail_at(written.range, "the module declares no device ", string_literal(text),
          "; add it with I.module_global_infos({\"vdevice\": [I.vdevice(...)]})");
}

}  // namespace relax::script
