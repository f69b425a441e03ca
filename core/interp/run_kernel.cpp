#include "core/interp/run_kernel.h"

#include <bit>

#include "core/interp/kernel_compiler.h"
#include "core/interp/plain_kernel.h"
#include "core/ir/element_bits.h"
#include "core/ir/numbers.h"
#include "core/support/diagnostic.h"

namespace relax {
namespace {

// Gives values to the variables that stand alone as a size, a stride or an offset.
void bind_layout(KernelCompiler& compiler, Buffer buffer, const TensorData& tensor) {
  if (buffer->dtype != tensor.dtype || buffer->shape.size() != tensor.shape.size()) {
    fail(buffer->name, " must be ", buffer->dtype, " of rank ", buffer->shape.size(),
         ", but is given ", tensor.dtype, " of rank ", tensor.shape.size());
  }
  const auto bind = [&](Scalar place, int64_t value) {
    if (is_var(place) && !compiler.is_defined(place)) compiler.define(place, int_imm(value));
  };
  uint64_t stride = 1;
  for (size_t axis = tensor.shape.size(); axis-- > 0;) {
    bind(buffer->shape[axis], tensor.shape[axis]);
    if (axis < buffer->strides.size()) bind(buffer->strides[axis], static_cast<int64_t>(stride));
    stride *= tensor.shape[axis];
  }
  if (buffer->elem_offset) bind(buffer->elem_offset, 0);
}

void check_layout(const KernelCompiler& compiler, Buffer buffer, const TensorData& tensor) {
  uint64_t stride = 1;
  for (size_t axis = tensor.shape.size(); axis-- > 0;) {
    const auto size = compiler.known_value(buffer->shape[axis]);
    if (size && size != tensor.shape[axis]) {
      fail("axis ", axis, " of ", buffer->name, " must have size ", *size, ", but has ",
           tensor.shape[axis]);
    }
    if (axis < buffer->strides.size() &&
        compiler.known_value(buffer->strides[axis]) != static_cast<int64_t>(stride)) {
      fail("the strides of ", buffer->name, " are not those of a row-major tensor");
    }
    stride *= tensor.shape[axis];
  }
}

void unpack(const TensorData& tensor, std::vector<Word>& words) {
  const DType dtype = tensor.dtype;
  for (size_t i = 0; i < std::min(tensor.size(), words.size()); ++i) {
    const Element element = load_element(dtype, &tensor.bytes[i * dtype.bytes()]);
    words[i] = dtype.is_float() ? std::bit_cast<Word>(element.real) : element.integer;
  }
}

TensorData pack(const std::vector<Word>& words, DType dtype, List<int64_t> shape) {
  size_t size = 1;
  for (const int64_t extent : shape) size *= extent;
  std::vector<std::byte> bytes(size * dtype.bytes());
  for (size_t i = 0; i < std::min(size, words.size()); ++i)
    store_element(dtype, &bytes[i * dtype.bytes()], {words[i], std::bit_cast<double>(words[i])});
  return {dtype, shape, bytes};
}

}  // namespace

std::vector<TensorData> run_kernel(const PrimFunc* kernel,
                                   const std::vector<KernelArgument>& arguments, Budget& budget,
                                   Scalar* returned) {
  if (arguments.size() != kernel->params.size()) {
    fail("the kernel takes ", counted(kernel->params.size(), "argument"), ", but is given ",
         arguments.size());
  }
  Machine machine{budget};
  KernelCompiler compiler(machine);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto& [var, buffer] = kernel->params[i];
    if (!buffer && var->dtype.is_handle()) continue;  // Nothing can be reached through it.
    if (static_cast<bool>(arguments[i].scalar) == (buffer != nullptr)) {
      fail("the parameter ", var->name, " must be given a ", buffer ? "tensor" : "number");
    }
    if (buffer) {
      bind_layout(compiler, buffer, arguments[i].tensor);
    } else {
      compiler.define(var, arguments[i].scalar);
    }
  }

  std::vector<std::pair<TensorData, std::optional<size_t>>> outputs;
  std::unordered_map<const void*, Buffer> owners;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Buffer buffer = kernel->params[i].buffer;
    if (!buffer) {
      if (arguments[i].is_output) outputs.emplace_back(arguments[i].tensor, std::nullopt);
      continue;
    }
    check_layout(compiler, buffer, arguments[i].tensor);
    const void* address = arguments[i].address;
    const Buffer owner = address ? owners.try_emplace(address, buffer).first->second : buffer;
    const bool shares = owner != buffer && owner->dtype == buffer->dtype;
    const size_t memory = compiler.allocate(buffer, shares ? owner : nullptr);
    unpack(arguments[i].tensor, machine.memories[memory].words);
    if (arguments[i].is_output) outputs.emplace_back(arguments[i].tensor, memory);
  }

  const DType result_dtype = kernel->result_dtype;
  const Buffer result =
      result_dtype.is_void() ? nullptr : make_buffer({.name = "result", .dtype = result_dtype});
  const size_t result_memory = result ? compiler.allocate(result) : 0;
  compiler.compile_and_run(plain_kernel(kernel), result);
  if (result && returned)
    *returned = pack(machine.memories[result_memory].words, result_dtype, {}).element(0);
  return map_each(outputs, [&](const auto& output) {
    const auto& [tensor, memory] = output;
    if (!memory && !tensor.bytes.empty()) return tensor;
    if (!memory) fail("an output is given to a handle that is matched to no buffer");
    return pack(machine.memories[*memory].words, tensor.dtype, tensor.shape);
  });
}

}  // namespace relax
