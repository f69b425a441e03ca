#include "core/interp/random_inputs.h"

#include <cmath>
#include <limits>
#include <random>

#include "core/interp/matching.h"
#include "core/ir/element_bits.h"
#include "core/ir/numbers.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
#include "core/ir/walk.h"

namespace relax::interp {
namespace {

class InputMaker {
 public:
  InputMaker(uint32_t seed, const Frame& frame, Budget& budget)
      : random_(seed), frame_(frame), budget_(budget) {}

  Value value_for(const Var* param, StructInfo type) {
    if (type->is_tuple()) {
      return tuple_of(
          map_each(type->fields, [&](StructInfo field) { return value_for(param, field); }));
    }
    if (type->value) return {evaluate_scalar(type->value, frame_, budget_)};
    if (type->kind == StructKind::Prim) return {*random_array(type->dtype, {}).read().element(0)};
    if (type->ndim == unknown_rank || (type->is_tensor() && type->dtype.is_void())) {
      fail("no input can be made up for ", param->name, ", since ", type,
           " says too little; give it a type such as R.Tensor((2, 3), \"float32\")");
    }
    Shape shape(type->ndim, default_size);
    if (type->dims) shape = evaluate_shape(*type->dims, frame_, budget_);
    return type->is_tensor() ? Value{random_array(type->dtype, shape)} : Value{shape};
  }

 private:
  // The standard fixes what the engine gives, but not what its distributions make of that.
  Element random_element(DType dtype) {
    const uint64_t draw = random_();
    if (dtype.is_float())
      return {.real = round_to(dtype, static_cast<double>(draw) / (1U << 31U) - 1)};
    return {static_cast<int64_t>(draw >> (dtype.is_bool() ? 31U : 30U))};
  }

  Array random_array(DType dtype, const Shape& shape) {
    Array array = Array::zeros(dtype, shape, budget_);
    std::vector<std::byte>& bytes = array.storage->bytes;
    for (size_t at = 0; at < bytes.size(); at += dtype.bytes())
      store_element(dtype, &bytes[at], random_element(dtype));
    return array;
  }

  std::mt19937 random_;
  const Frame& frame_;
  Budget& budget_;
};

// A float is rounded to its dtype, but an integer must be the one that was asked for.
void check_number(double number, DType dtype, Name name) {
  constexpr int exact_bits = std::numeric_limits<double>::digits;
  if (!dtype.is_integer() && !dtype.is_bool()) return;
  const bool is_signed = dtype.code == DType::Code::Int;
  const int bits = dtype.is_bool() ? 1 : dtype.bits - (is_signed ? 1 : 0);
  const int64_t highest = (int64_t{1} << std::min(bits, exact_bits)) - 1;
  const int64_t lowest = is_signed ? -highest - (bits < exact_bits ? 1 : 0) : 0;
  if (number == std::trunc(number) && number >= static_cast<double>(lowest) &&
      number <= static_cast<double>(highest))
    return;
  fail(name, " is of dtype ", dtype, ", and can be given only whole numbers from ", lowest, " to ",
       highest);
}

Value with_numbers(const Value& made, const std::vector<double>& numbers, Name name) {
  for (const double number : numbers) check_number(number, made.type()->dtype, name);
  if (const auto* number = made.as<Number>(); number && numbers.size() == 1)
    return {*cast(float_imm(numbers[0], dtypes::float64), number->dtype)};
  const auto* array = made.as<Array>();
  const size_t size = array ? static_cast<size_t>(array->size()) : 0;
  if (!array || (numbers.size() != 1 && numbers.size() != size)) {
    fail(name, " is ", made.type(), ", and cannot be given ", counted(numbers.size(), "number"),
         array ? cat("; give one or ", size, ", or set its symbolic sizes if it has any") : "");
  }
  const auto literals =
      map_each(numbers, [](double number) { return float_imm(number, dtypes::float64); });
  const List<std::byte> given = TensorData::of(array->dtype, {}, literals).bytes;
  std::vector<std::byte>& bytes = array->storage->bytes;
  for (size_t at = 0; at < bytes.size(); ++at) bytes[at] = given[at % given.size()];
  return made;
}

bool has_parameter(const Function* function, std::string_view name) {
  return std::ranges::any_of(function->params,
                             [&](const Var* param) { return param->name == name; });
}

std::vector<std::string_view> size_names(const Function* function) {
  std::vector<std::string_view> names;
  std::unordered_set<Scalar> seen;
  for (const Var* param : function->params) {
    for (const Scalar var : definable_size_vars(param->sinfo)) {
      if (seen.insert(var).second) names.push_back(var->name);
    }
  }
  return names;
}

}  // namespace

InputOptions options_for(const Function* function, InputOptions options) {
  const std::vector<std::string_view> sizes = size_names(function);
  std::erase_if(options.sizes, [&](const auto& size) { return !contains(sizes, size.first); });
  std::erase_if(options.values,
                [&](const auto& value) { return !has_parameter(function, value.first); });
  return options;
}

std::vector<Value> random_inputs(const Function* function, const InputOptions& options,
                                 Budget& budget) {
  Frame frame;
  for (const Var* param : function->params) {
    for (const Scalar var : definable_size_vars(param->sinfo)) {
      const auto given = options.sizes.find(std::string(var->name));
      const Scalar size = int_imm(given == options.sizes.end() ? default_size : given->second);
      frame.sizes.try_emplace(var, *cast(size, var->dtype));
    }
  }
  const std::vector<std::string_view> names = size_names(function);
  for (const auto& [name, size] : options.sizes) {
    if (contains(names, name)) continue;
    fail("the parameters have no symbolic size named ", name, names.empty() ? "" : "; they have ",
         join(names));
  }
  for (const auto& [name, numbers] : options.values) {
    if (!has_parameter(function, name)) fail("there is no parameter named ", name);
  }
  InputMaker maker(options.seed, frame, budget);
  return map_each(function->params, [&](const Var* param) {
    // Drawn in any case, so that giving one parameter changes no other.
    const Value made = maker.value_for(param, param->sinfo);
    const auto given = options.values.find(std::string(param->name));
    return given == options.values.end() ? made : with_numbers(made, given->second, param->name);
  });
}

}  // namespace relax::interp
