#include "core/interp/runtime_functions.h"

#include "core/interp/inspection.h"
#include "core/interp/ordering.h"
#include "core/interp/shape_heap.h"
#include "core/interp/value_text.h"
#include "core/ir/spelling.h"

namespace relax::interp {
namespace {

Value first_argument(const Values& args, Runtime&) { return args[0]; }
Value null_value(const Values&, Runtime&) { return {}; }
Value nothing(const Values&, Runtime&) { return tuple_of({}); }

Value shape_of(const Values& args, Runtime&) { return {args[0].array().shape}; }

Value shape_to_tensor(const Values& args, Runtime& runtime) {
  const auto sizes = map_each(args[0].shape(), [](int64_t size) { return int_imm(size); });
  return {Array::of(TensorData::of(dtypes::int64, {std::ssize(sizes)}, sizes), runtime.budget)};
}

Value tensor_to_shape(const Values& args, Runtime&) {
  const TensorData sizes = args[0].array().read();
  if (!sizes.dtype.is_integer() || sizes.shape.size() != 1)
    fail("a shape is made from a vector of integers, but the value is ", args[0].type());
  Shape shape;
  while (shape.size() < sizes.size()) shape.push_back(sizes.element(shape.size())->int_value);
  return {shape};
}

Value copy(const Values& args, Runtime& runtime) { return {args[0].array().copy(runtime.budget)}; }

Value ensure_zero_offset(const Values& args, Runtime& runtime) {
  return args[0].array().offset == 0 ? args[0] : copy(args, runtime);
}

Value reshape(const Values& args, Runtime&) {
  const Array& tensor = args[0].array();
  return {Array::within(tensor.storage, tensor.offset, tensor.dtype, args[1].shape())};
}

// An empty tuple in place of an operand means "as it is".
Value view(const Values& args, Runtime&) {
  const Array& tensor = args[0].array();
  const int64_t skipped = args[3].is_empty_tuple() ? 0 : args[3].integer();
  if (skipped < 0 || skipped > std::ssize(tensor.storage->bytes))
    fail("the offset ", skipped, " is outside the tensor's storage");
  return {Array::within(tensor.storage, tensor.offset + skipped,
                        args[2].is_empty_tuple() ? tensor.dtype : args[2].dtype(),
                        args[1].is_empty_tuple() ? tensor.shape : args[1].shape())};
}

Value alloc_tensor(const Values& args, Runtime& runtime) {
  return {runtime.noise.new_array(args[1].dtype(), args[0].shape(), runtime.budget)};
}

// The size is in bytes, whatever the dtype.
Value alloc_storage(const Values& args, Runtime& runtime) {
  return {runtime.noise.new_array(dtypes::uint8, args[0].shape(), runtime.budget).storage};
}

Value tensor_in_storage(const Values& args, Runtime&) {
  return {Array::within(args[0].storage(), args[1].integer(), args[3].dtype(), args[2].shape())};
}

// `args[at]`, with each `{}` or `{0}` replaced by one of the values that follow it.
std::string formatted(const Values& args, size_t at) {
  const auto texts = map_each(std::span(args).subspan(at + 1), text_of);
  std::string_view rest = args[at].string();
  if (rest.empty()) return join(texts, " ");
  std::string text;
  for (size_t next = 0; !rest.empty();) {
    const bool is_escape = rest.starts_with("{{") || rest.starts_with("}}");
    if (is_escape || rest[0] != '{') {
      text += rest[0];
      rest.remove_prefix(is_escape ? 2 : 1);
      continue;
    }
    const size_t end = rest.find_first_not_of("0123456789", 1);
    if (end == std::string_view::npos || rest[end] != '}' || end > 8)
      unsupported("a format with other fields than {} and {0} is not supported");
    const size_t index = end == 1 ? next++ : std::stoul(std::string(rest.substr(1, end - 1)));
    if (index >= texts.size())
      fail("the format needs ", counted(index + 1, "value"), ", but is given ", texts.size());
    text += texts[index];
    rest.remove_prefix(end + 1);
  }
  return text;
}

Value print(const Values& args, Runtime& runtime) {
  constexpr int64_t steps_per_letter = 200;
  const std::string line = formatted(args, 0) + "\n";
  spend(runtime.budget, std::ssize(line) * steps_per_letter);
  runtime.printed += line;
  return tuple_of({});
}

Value assert_op(const Values& args, Runtime&) {
  if (args[0].integer() != 0) return tuple_of({});
  const std::string message = formatted(args, 1);
  fail("R.assert_op fails", message.empty() ? "" : ": ", message);
}

Value closure_over(Closure closure, std::span<const Value> captured) {
  closure.trailing.insert(closure.trailing.begin(), captured.begin(), captured.end());
  return function_value(std::move(closure));
}

Value make_closure(const Values& args, Runtime&) {
  return closure_over(args[0].closure(), args[1].fields());
}

Value make_vm_closure(const Values& args, Runtime&) {
  return closure_over(args[0].closure(), std::span(args).subspan(1));
}

Value tuple_getitem(const Values& args, Runtime&) {
  const int64_t index = args[1].integer();
  if (index < 0 || index >= std::ssize(args[0].fields()))
    fail("index ", index, " is past the end of ", args[0].type());
  return args[0].fields()[index];
}

Value nonzero(const Values& args, Runtime& runtime) {
  return *run_ordering_operator("nonzero", args, {}, runtime.budget);
}

Value unique(const Values& args, Runtime& runtime) {
  return *run_ordering_operator("unique", args, {}, runtime.budget);
}

}  // namespace

const RuntimeFunction* find_in(const RuntimeTable& table, std::string_view name) {
  const auto entry = table.find(name);
  return entry == table.end() ? nullptr : &entry->second;
}

const RuntimeFunction* find_runtime_operator(std::string_view name) {
  static const RuntimeTable table{
      {"assert_op", {2, assert_op}},
      {"builtin.alloc_tensor", {2, alloc_tensor}},
      {"builtin.stop_lift_params", {1, first_argument}},
      {"hint_on_device", {1, first_argument}},
      {"make_closure", {2, make_closure}},
      {"memory.alloc_storage", {1, alloc_storage}},
      {"memory.alloc_tensor", {4, tensor_in_storage}},
      {"memory.ensure_zero_offset", {1, ensure_zero_offset}},
      {"memory.view", {4, view}},
      {"null_value", {0, null_value}},
      {"print", {1, print}},
      {"shape_of", {1, shape_of}},
      {"shape_to_tensor", {1, shape_to_tensor}},
      {"tensor_to_shape", {1, tensor_to_shape}},
      {"to_vdevice", {1, first_argument}},
      {"vm.alloc_storage", {1, alloc_storage}},
      {"vm.alloc_tensor", {4, tensor_in_storage}},
  };
  return name.starts_with("inspect.") ? find_inspection(name) : find_in(table, name);
}

const RuntimeFunction* find_external_function(std::string_view name) {
  static const RuntimeTable table{
      {"relax.run.assert_op", {2, assert_op}},
      {"relax.run.nonzero", {1, nonzero}},
      {"relax.run.print", {1, print}},
      {"relax.run.shape_to_tensor", {1, shape_to_tensor}},
      {"relax.run.unique", {5, unique}},
      {"runtime.TVMTensorCreateView", {4, view}},
      {"vm.builtin.copy", {1, first_argument}},
      {"vm.builtin.ensure_zero_offset", {1, ensure_zero_offset}},
      {"vm.builtin.make_closure", {1, make_vm_closure}},
      {"vm.builtin.null_value", {0, null_value}},
      {"vm.builtin.reshape", {2, reshape}},
      {"vm.builtin.shape_of", {1, shape_of}},
      {"vm.builtin.tensor_to_shape", {1, tensor_to_shape}},
      {"vm.builtin.to_device", {1, first_argument}},
      {"vm.builtin.tuple_getitem", {2, tuple_getitem}},
      {"vm.builtin.tuple_reset_item", {2, nothing}},  // It only lets memory go early.
  };
  const RuntimeFunction* found = find_in(table, name);
  return found ? found : find_shape_builtin(name);
}

}  // namespace relax::interp
