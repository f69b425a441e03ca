#include "core/script/read/unknown_names.h"

#include <array>

#include "core/ir/intrinsics.h"
#include "core/ops/registry.h"

namespace relax::script {
namespace {

constexpr std::array<std::string_view, 15> relax_forms{
    "Tensor",      "Tuple",    "Shape",  "Prim",       "Object",
    "Callable",    "const",    "shape",  "prim_value", "match_cast",
    "call_packed", "dataflow", "output", "func_attr",  "function"};

// What NumPy, PyTorch, ONNX and Relay call an operator, and what Relax does.
constexpr std::array<std::pair<std::string_view, std::string_view>, 23> other_names{{
    {"batch_matmul", "matmul"},
    {"cast", "astype"},
    {"cat", "concat"},
    {"clamp", "clip"},
    {"concatenate", "concat"},
    {"dense", "linear"},
    {"div", "divide"},
    {"dot", "matmul"},
    {"embedding", "take"},
    {"gather", "take"},
    {"leaky_relu", "nn.leakyrelu"},
    {"linear", "linear"},
    {"mul", "multiply"},
    {"neg", "negative"},
    {"permute", "permute_dims"},
    {"pow", "power"},
    {"reduce_mean", "mean"},
    {"reduce_sum", "sum"},
    {"slice", "strided_slice"},
    {"sub", "subtract"},
    {"transpose", "permute_dims"},
    {"unsqueeze", "expand_dims"},
    {"var", "variance"},
}};

// The operator that is meant by its last word in another namespace, or by another library's name.
std::string_view operator_meant_by(std::string_view path) {
  const auto last_word = [](std::string_view name) { return name.substr(name.rfind('.') + 1); };
  for (const auto& [other, ours] : other_names) {
    if (other == last_word(path)) return ours;
  }
  for (const Op* op : all_ops()) {
    if (last_word(op->name) == last_word(path)) return op->name;
  }
  return {};
}

}  // namespace

void fail_on_unknown_name(std::string_view name, const std::vector<std::string_view>& in_scope) {
  if (name == "metadata") {
    unsupported(
        "this comes from the omitted metadata, and doing without it is not supported; print the "
        "module "
        "with mod.script(show_meta=True), relax-opt --show-meta, or the page's Display menu");
  }
  if (name == "cls")
    fail("cls is not defined; start the function with `cls = Module`, using the name of its class");
  const std::string hint = did_you_mean(name, in_scope);
  fail(name, " is not defined",
       hint.empty() && name.size() <= 2
           ? cat("; if it is a symbolic size, write it as \"", name,
                 "\" in the signature and declare `", name, " = T.int64()` in the body")
           : hint);
}

void reject_unknown_operator(std::string_view path) {
  if (path.starts_with("R.ccl.")) unsupported("the operator ", path, " is not supported");
}

void fail_on_unknown_function(std::string_view path) {
  std::vector<std::string> known;
  for (const Op* op : all_ops()) known.push_back(cat("R.", op->name));
  for (const std::string_view form : relax_forms) known.push_back(cat("R.", form));
  for (const std::string_view name : intrinsic_names()) known.push_back(cat("T.", name));
  if (contains(known, path)) fail(path, " cannot be used here");
  if (const std::string_view meant = operator_meant_by(path);
      path.starts_with("R.") && !meant.empty())
    fail("there is no ", path, "; did you mean R.", meant, "?");
  unsupported(path, " is unknown or not supported",
              did_you_mean(path, {known.begin(), known.end()}));
}

}  // namespace relax::script
