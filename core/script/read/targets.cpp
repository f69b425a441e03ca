#include "core/script/read/targets.h"

#include <array>
#include <charconv>

namespace relax::script {
namespace {

// What TVM fills in on an x86-64 Linux machine that has no GPU to ask.
constexpr std::array<std::string_view, 10> defaults{
    "llvm -keys=cpu -mtriple=x86_64-conda-linux-gnu",
    "c -keys=cpu",
    "cuda -keys=cuda,gpu -arch=sm_50 -max_num_threads=1024 -thread_warp_size=32",
    "rocm -keys=rocm,gpu -mcpu=gfx900 -mtriple=amdgcn-amd-amdhsa-hcc -max_num_threads=256 "
    "-max_shared_memory_per_block=65536 -max_threads_per_block=256 -thread_warp_size=64",
    "metal -keys=metal,gpu -max_function_args=31 -max_num_threads=256 "
    "-max_shared_memory_per_block=32768 -max_threads_per_block=256 -thread_warp_size=16",
    "vulkan -keys=vulkan,gpu -max_num_threads=256 -max_threads_per_block=256 "
    "-supports_float32=True -supports_int32=True -thread_warp_size=1",
    "opencl -keys=opencl,gpu -image_base_address_alignment=64 -max_function_args=128 "
    "-max_num_threads=256 -max_shared_memory_per_block=16384 -max_threads_per_block=256 "
    "-texture_depth_limit=2048 -texture_spatial_limit=16384 -thread_warp_size=1",
    "webgpu -keys=webgpu,gpu -max_num_threads=256 -supports_subgroups=False -thread_warp_size=1",
    "hexagon -keys=hexagon,cpu",
    "ext_dev -keys=",
};

// NVIDIA's GPUs that TVM knows by name, after "nvidia/". They differ in little but their generation.
constexpr std::array<std::string_view, 18> nvidia_tags{
    "tesla-p100 -arch=sm_60",
    "nvidia-v100 -arch=sm_70",
    "nvidia-t4 -arch=sm_75",
    "geforce-rtx-2060 -arch=sm_75",
    "geforce-rtx-2070 -arch=sm_75",
    "geforce-rtx-2080 -arch=sm_75",
    "geforce-rtx-2080-ti -arch=sm_75",
    "nvidia-a100 -arch=sm_80 -l2_cache_size_bytes=41943040",
    "nvidia-a10g -arch=sm_86",
    "geforce-rtx-3060 -arch=sm_86",
    "geforce-rtx-3070 -arch=sm_86",
    "geforce-rtx-3070-ti -arch=sm_86",
    "geforce-rtx-3080 -arch=sm_86",
    "geforce-rtx-3080-ti -arch=sm_86",
    "geforce-rtx-3090 -arch=sm_86",
    "geforce-rtx-3090-ti -arch=sm_86",
    "geforce-rtx-4090 -arch=sm_89 -l2_cache_size_bytes=75497472",
    "nvidia-h100 -arch=sm_90a -l2_cache_size_bytes=52428800",
};

// The pieces that are not empty.
std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find(separator, at), text.size());
    if (end > at) pieces.push_back(text.substr(at, end - at));
  }
  return pieces;
}

Attr option_value(std::string_view name, std::string_view text) {
  if (name == "keys" || name == "libs" || name == "mattr")
    return List<Attr>(map_each(split(text, ','), [](Name item) { return Attr(item); }));
  if (text == "True" || text == "False") return text == "True";
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? Attr(number) : Name(text);
}

Attrs parse_target(std::string_view text) {
  for (const std::string_view tag : nvidia_tags) {
    const size_t options = tag.find(' ');
    if (text == cat("nvidia/", tag.substr(0, options)))
      return parse_target(
          cat("cuda -max_shared_memory_per_block=49152 -max_threads_per_block=1024 ",
              "-registers_per_block=65536", tag.substr(options)));
  }
  std::vector<NamedAttr> entries;
  for (std::string_view word : split(text, ' ')) {
    if (entries.empty()) {
      entries.push_back({"kind", Name(word)});
      continue;
    }
    if (!word.starts_with('-')) fail("an option of a target looks like -mcpu=skylake, not ", word);
    word.remove_prefix(word.starts_with("--") ? 2 : 1);
    const std::string_view name = word.substr(0, word.find('='));
    entries.push_back(
        {name, name == word ? true : option_value(name, word.substr(name.size() + 1))});
  }
  return entries;
}

Attrs completed(Attrs target) {
  const Attr* kind = target.find("kind");
  if (!kind || !kind->as<Name>()) fail(R"(a target needs a "kind", such as "llvm")");
  // One that TVM printed is complete, whatever its release filled in.
  if (target.has("keys") && target.has("tag")) return target;
  // NOLINTNEXTLINE(readability-qualified-auto): in libc++, this iterator is no pointer.
  const auto known = std::ranges::find(defaults, kind->to_string(), [](std::string_view text) {
    return text.substr(0, text.find(' '));
  });
  if (known == defaults.end()) {
    unsupported("the target ", string_literal(kind->to_string()),
                " is not supported by name; give the dictionary that TVM prints for it");
  }
  const bool names_processor = kind->to_string() == "llvm" && target.has("mcpu");
  for (const NamedAttr& entry : parse_target(*known).with("tag", Name())) {
    if (!target.has(entry.name) && (entry.name != "mtriple" || !names_processor))
      target = target.with(entry.name, entry.value);
  }
  return target;
}

Attrs target_in(const Attr& written) {
  if (const auto* call = written.as<OpaqueAttr>(); call && call->constructor == "T.target")
    return *call->arguments[0].as<Attrs>();
  if (!written.as<Name>() && !written.as<Attrs>()) fail("a target is a name or a dictionary");
  const Attrs target =
      completed(written.as<Name>() ? parse_target(written.to_string()) : *written.as<Attrs>());
  return target.has("host") ? target.with("host", target_in(target.at("host"))) : target;
}

}  // namespace

Attrs read_target(const Value& value) {
  return located(value.range, [&] { return target_in(value.to<Attr>()); });
}

}  // namespace relax::script
