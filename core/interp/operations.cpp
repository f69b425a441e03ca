#include "core/interp/operations.h"

#include <bit>
#include <cmath>
#include <functional>
#include <span>
#include <utility>

#include "core/ir/numbers.h"
#include "core/support/diagnostic.h"

namespace relax::operations {
namespace {

using enum ScalarKind;

// An operand's value in each lane.
template <typename Number>
class Lanes {
 public:
  Lanes(const Machine& machine, Register source)
      : words_(&machine.slots[source.slot]), step_(source.varies ? 1 : 0) {}
  Number operator[](size_t lane) const { return std::bit_cast<Number>(words_[lane * step_]); }
  // The first lane's, and then each time the next one's.
  Number next() { return std::bit_cast<Number>(*std::exchange(words_, words_ + step_)); }

 private:
  const Word* words_;
  size_t step_;
};

template <typename Number>
Word to_word(Number number) {
  if constexpr (std::is_floating_point_v<Number>) {
    return std::bit_cast<Word>(static_cast<double>(number));
  } else {
    return static_cast<Word>(number);
  }
}

// Sets each lane of the result to `function` of the first two operands.
template <typename Number, typename Function>
void each_lane(Machine& machine, const Instruction& instruction, Function function) {
  Lanes<Number> a(machine, instruction.operands[0]);
  Lanes<Number> b(machine, instruction.operands[1]);
  for (Word& result : std::span(&machine.slots[instruction.result.slot], instruction.lanes))
    result = to_word(function(a.next(), b.next()));
}

template <typename Number, typename Function>
Operation lanewise(Function) {
  return [](Machine& machine, const Instruction& instruction) {
    each_lane<Number>(machine, instruction, Function());
  };
}

// With NaN, both give their second operand, as TVM's code for a CPU does.
constexpr auto least = [](auto a, auto b) { return a < b ? a : b; };
constexpr auto greatest = [](auto a, auto b) { return a > b ? a : b; };

template <typename Number>
Operation ordering(ScalarKind kind) {
  switch (kind) {
    case Min:
    case And: return lanewise<Number>(least);
    case Max:
    case Or: return lanewise<Number>(greatest);
    case Equal: return lanewise<Number>(std::equal_to());
    case NotEqual: return lanewise<Number>(std::not_equal_to());
    case Less: return lanewise<Number>(std::less());
    case LessEqual: return lanewise<Number>(std::less_equal());
    case Greater: return lanewise<Number>(std::greater());
    default: return lanewise<Number>(std::greater_equal());
  }
}

template <typename Result>
Operation on_floats(ScalarKind kind) {
  switch (kind) {
    case Add: return lanewise<double>([](double a, double b) { return Result(a + b); });
    case Sub: return lanewise<double>([](double a, double b) { return Result(a - b); });
    case Mul: return lanewise<double>([](double a, double b) { return Result(a * b); });
    case Div: return lanewise<double>([](double a, double b) { return Result(a / b); });
    case Mod: return lanewise<double>([](double a, double b) { return Result(std::fmod(a, b)); });
    case FloorDiv:
    case FloorMod: return nullptr;
    default: return ordering<double>(kind);
  }
}

// A zero divisor is reported by an earlier instruction, unless its lane is masked off.
Operation on_unsigned(ScalarKind kind) {
  switch (kind) {
    case Add: return lanewise<uint64_t>(std::plus());
    case Sub: return lanewise<uint64_t>(std::minus());
    case Mul: return lanewise<uint64_t>(std::multiplies());
    case Div:
    case FloorDiv:
      return lanewise<uint64_t>([](uint64_t a, uint64_t b) { return b == 0 ? 0 : a / b; });
    case Mod:
    case FloorMod:
      return lanewise<uint64_t>([](uint64_t a, uint64_t b) { return b == 0 ? 0 : a % b; });
    default: return ordering<uint64_t>(kind);
  }
}

// Dividing by 0 or -1 can trap the processor.
bool is_risky(int64_t divisor) { return divisor == 0 || divisor == -1; }
int64_t negated(int64_t value) { return static_cast<int64_t>(0 - static_cast<uint64_t>(value)); }

Operation on_signed(ScalarKind kind) {
  switch (kind) {
    case Add:
    case Sub:
    case Mul: return on_unsigned(kind);  // So that overflow wraps.
    case Div:
      return lanewise<int64_t>(
          [](int64_t a, int64_t b) { return is_risky(b) ? negated(a) : a / b; });
    case Mod:
      return lanewise<int64_t>([](int64_t a, int64_t b) { return is_risky(b) ? 0 : a % b; });
    case FloorDiv:
      return lanewise<int64_t>(
          [](int64_t a, int64_t b) { return is_risky(b) ? negated(a) : floor_quotient(a, b); });
    case FloorMod:
      return lanewise<int64_t>(
          [](int64_t a, int64_t b) { return is_risky(b) ? 0 : floor_remainder(a, b); });
    default: return ordering<int64_t>(kind);
  }
}

struct MathFunction {
  std::string_view name;
  double (*of_one)(double) = nullptr;
  double (*of_two)(double, double) = nullptr;
};

double times_power_of_two(double value, double exponent) {
  return std::ldexp(value,
                    static_cast<int>(std::clamp<int64_t>(truncate_to_int(exponent), -9999, 9999)));
}

// clang-format off
const MathFunction math_functions[] = {
    {"exp", std::exp},     {"exp2", std::exp2},   {"sqrt", std::sqrt},   {"erf", std::erf},
    {"log", std::log},     {"log2", std::log2},   {"log10", std::log10}, {"log1p", std::log1p},
    {"sin", std::sin},     {"cos", std::cos},     {"sinh", std::sinh},   {"cosh", std::cosh},
    {"asin", std::asin},   {"acos", std::acos},   {"asinh", std::asinh}, {"acosh", std::acosh},
    {"atan", std::atan},
    {"floor", std::floor}, {"ceil", std::ceil},   {"trunc", std::trunc}, {"fabs", std::fabs},
    {"round", std::nearbyint}, {"nearbyint", std::nearbyint},
    {"pow", nullptr, std::pow},     {"fmod", nullptr, std::fmod},   {"atan2", nullptr, std::atan2},
    {"hypot", nullptr, std::hypot}, {"copysign", nullptr, std::copysign},
    {"ldexp", nullptr, times_power_of_two},
};
// clang-format on

void apply_math(Machine& machine, const Instruction& instruction) {
  const MathFunction& function = math_functions[instruction.target];
  each_lane<double>(machine, instruction, [&](double a, double b) {
    const double result = function.of_one ? function.of_one(a) : function.of_two(a, b);
    // Libraries disagree on the sign of a new NaN, and its bits are printed.
    const bool is_new_nan = std::isnan(result) && !std::isnan(a) && !std::isnan(b);
    return is_new_nan ? std::copysign(result, -1.0) : result;
  });
}

// Floats of one sign are ordered as their bits are.
void next_after(Machine& machine, const Instruction& instruction) {
  const DType dtype = instruction.dtype;
  each_lane<double>(machine, instruction, [&](double from, double to) {
    if (std::isnan(from)) return from;
    if (std::isnan(to) || from == to) return to;
    if (from == 0) return std::copysign(float_from_bits(dtype, 1), to);
    const uint64_t bits = float_to_bits(dtype, from);
    return float_from_bits(dtype, (from < to) == (from > 0) ? bits + 1 : bits - 1);
  });
}

// Without the copies of the sign that fill a word.
uint64_t own_bits(uint64_t word, DType dtype) { return word & ~uint64_t{0} >> (64 - dtype.bits); }

void count_ones(Machine& machine, const Instruction& instruction) {
  each_lane<uint64_t>(machine, instruction, [&](uint64_t a, uint64_t) {
    return std::popcount(own_bits(a, instruction.dtype));
  });
}

void count_leading_zeros(Machine& machine, const Instruction& instruction) {
  each_lane<uint64_t>(machine, instruction, [&](uint64_t a, uint64_t) {
    return instruction.dtype.bits - std::bit_width(own_bits(a, instruction.dtype));
  });
}

std::optional<Builtin> find_bitwise(std::string_view name, DType dtype) {
  if (name == "popcount") return {{count_ones, 1}};
  if (name == "clz") return {{count_leading_zeros, 1}};
  if (name == "bitwise_and") return {{lanewise<uint64_t>(std::bit_and()), 2}};
  if (name == "bitwise_or") return {{lanewise<uint64_t>(std::bit_or()), 2}};
  if (name == "bitwise_xor") return {{lanewise<uint64_t>(std::bit_xor()), 2}};
  if (name == "bitwise_not") {
    if (dtype.is_bool())
      return {{lanewise<uint64_t>([](uint64_t a, uint64_t) { return a == 0; }), 1}};
    return {{lanewise<uint64_t>([](uint64_t a, uint64_t) { return ~a; }), 1}};
  }
  if (name == "shift_left")
    return {{lanewise<uint64_t>([](uint64_t a, uint64_t b) { return a << (b & 63); }), 2}};
  if (name != "shift_right") return std::nullopt;
  if (dtype.is_int())
    return {{lanewise<int64_t>([](int64_t a, int64_t b) { return a >> (b & 63); }), 2}};
  return {{lanewise<uint64_t>([](uint64_t a, uint64_t b) { return a >> (b & 63); }), 2}};
}

// The element that a load or a store means in each lane.
class Elements {
 public:
  Elements(Machine& machine, const Instruction& instruction)
      : name_(machine.memories[instruction.target].name),
        words_(machine.memories[instruction.target].words),
        base_(Lanes<uint64_t>(machine, instruction.operands[0])[0]),
        offsets_(machine, instruction.operands[1]) {
    const uint64_t first = base_ + offsets_[0];
    if (instruction.operands[1].counts_up && first < words_.size() &&
        instruction.lanes <= words_.size() - first)
      row_ = words_.subspan(first, instruction.lanes);
  }

  // All of them, where they lie side by side and within bounds. Otherwise empty.
  std::span<Word> row() const { return row_; }

  Word& operator[](size_t lane) const {
    const uint64_t address = base_ + offsets_[lane];
    if (address >= words_.size()) fail_outside(name_);
    return words_[address];
  }

 private:
  [[noreturn]] static void fail_outside(Name name) {
    fail("the kernel reaches outside the memory of ", name);
  }

  Name name_;
  std::span<Word> words_;
  uint64_t base_;
  Lanes<uint64_t> offsets_;
  std::span<Word> row_;
};

template <typename Number, typename Function>
Operation accumulating(Function) {
  return [](Machine& machine, const Instruction& instruction) {
    const Elements elements(machine, instruction);
    const Lanes<Number> value(machine, instruction.operands[2]);
    const Lanes<Word> is_first(machine, instruction.operands[3]);
    const Lanes<Word> initial(machine, instruction.operands[4]);
    const DType dtype = instruction.dtype;
    for (size_t lane = 0, lanes = instruction.lanes; lane < lanes; ++lane) {
      Word& element = elements[lane];
      const Number total = Function()(
          std::bit_cast<Number>(is_first[lane] != 0 ? initial[lane] : element), value[lane]);
      if constexpr (std::is_floating_point_v<Number>) {
        element = to_word(round_to(dtype, total));
      } else {
        element = wrap_to(dtype, to_word(total));
      }
    }
  };
}

}  // namespace

Operation binary(ScalarKind kind, DType dtype) {
  if (dtype.is_float())
    return rounds_itself(dtype) ? on_floats<float>(kind) : on_floats<double>(kind);
  return dtype.is_uint() ? on_unsigned(kind) : on_signed(kind);
}

Operation fit(DType dtype) {
  if (dtype.bits == 64) return nullptr;
  if (dtype == dtypes::float32)
    return lanewise<double>([](double a, double) { return static_cast<float>(a); });
  if (dtype == dtypes::int32)
    return lanewise<Word>([](Word a, Word) { return static_cast<int32_t>(a); });
  return [](Machine& machine, const Instruction& instruction) {
    const DType to = instruction.dtype;
    if (to.is_float()) {
      each_lane<double>(machine, instruction, [&](double a, double) { return round_to(to, a); });
    } else {
      each_lane<Word>(machine, instruction, [&](Word a, Word) { return wrap_to(to, a); });
    }
  };
}

Operation convert(DType from, DType to) {
  if (to.is_bool()) {
    return from.is_float() ? lanewise<double>([](double a, double) { return a != 0; })
                           : lanewise<Word>([](Word a, Word) { return a != 0; });
  }
  if (from.is_float() == to.is_float()) return nullptr;
  if (from.is_uint())
    return lanewise<uint64_t>([](uint64_t a, uint64_t) { return static_cast<double>(a); });
  if (to.is_float())
    return lanewise<int64_t>([](int64_t a, int64_t) { return static_cast<double>(a); });
  if (to.is_int()) return lanewise<double>([](double a, double) { return truncate_to_int(a); });
  return lanewise<double>([](double a, double) {
    return a >= 0x1p63 && a < 0x1p64 ? static_cast<uint64_t>(a)
                                     : static_cast<uint64_t>(truncate_to_int(a));
  });
}

Operation accumulate(ScalarKind kind, DType dtype) {
  if (dtype.is_uint() && dtype.bits == 64) return nullptr;
  if (kind == Add && dtype == dtypes::float32) return add_products;
  const bool is_float = dtype.is_float();
  switch (kind) {
    case Add:
      return is_float ? accumulating<double>(std::plus()) : accumulating<uint64_t>(std::plus());
    case Mul:
      return is_float ? accumulating<double>(std::multiplies())
                      : accumulating<uint64_t>(std::multiplies());
    case Min: return is_float ? accumulating<double>(least) : accumulating<int64_t>(least);
    case Max: return is_float ? accumulating<double>(greatest) : accumulating<int64_t>(greatest);
    default: return nullptr;
  }
}

// Most of the time goes here. A row is added in one sweep, and otherwise the total stays in a
// register while the lanes share an element.
void add_products(Machine& machine, const Instruction& instruction) {
  const Elements elements(machine, instruction);
  Lanes<double> value(machine, instruction.operands[2]);
  const Lanes<Word> is_first(machine, instruction.operands[3]);
  const Lanes<double> initial(machine, instruction.operands[4]);
  Lanes<double> factor(machine, instruction.operands[5]);
  const auto next_product = [&] { return static_cast<float>(value.next() * factor.next()); };
  const auto held = [](Word word) { return static_cast<float>(std::bit_cast<double>(word)); };
  if (!instruction.operands[3].varies && is_first[0] == 0 && !elements.row().empty()) {
    for (Word& element : elements.row()) element = to_word(held(element) + next_product());
    return;
  }
  const Word* previous = nullptr;
  float total = 0;
  for (size_t lane = 0, lanes = instruction.lanes; lane < lanes; ++lane) {
    Word& element = elements[lane];
    if (&element != previous) total = held(element);
    if (is_first[lane] != 0) total = static_cast<float>(initial[lane]);
    total += next_product();
    element = to_word(total);
    previous = &element;
  }
}

std::optional<Builtin> find_builtin(std::string_view name, DType dtype) {
  if (!dtype.is_float()) return find_bitwise(name, dtype);
  if (name == "nextafter") return {{next_after, 2}};
  const MathFunction* function = std::ranges::find(math_functions, name, &MathFunction::name);
  if (function == std::end(math_functions)) return std::nullopt;
  return {{apply_math, function->of_one ? 1U : 2U, static_cast<size_t>(function - math_functions)}};
}

void copy(Machine& machine, const Instruction& instruction) {
  each_lane<Word>(machine, instruction, [](Word a, Word) { return a; });
}

void choose(Machine& machine, const Instruction& instruction) {
  const Lanes<Word> condition(machine, instruction.operands[0]);
  const Lanes<Word> then_value(machine, instruction.operands[1]);
  const Lanes<Word> else_value(machine, instruction.operands[2]);
  Word* result = &machine.slots[instruction.result.slot];
  for (size_t lane = 0, lanes = instruction.lanes; lane < lanes; ++lane) {
    result[lane] = condition[lane] != 0 ? then_value[lane] : else_value[lane];
  }
}

void to_bits(Machine& machine, const Instruction& instruction) {
  each_lane<double>(machine, instruction,
                    [&](double a, double) { return float_to_bits(instruction.dtype, a); });
}

void from_bits(Machine& machine, const Instruction& instruction) {
  each_lane<uint64_t>(machine, instruction, [&](uint64_t a, uint64_t) {
    return float_from_bits(instruction.dtype, own_bits(a, instruction.dtype));
  });
}

void load(Machine& machine, const Instruction& instruction) {
  const Elements elements(machine, instruction);
  const Lanes<Word> mask(machine, instruction.operands[2]);
  Word* result = &machine.slots[instruction.result.slot];
  if (!elements.row().empty()) {
    std::ranges::copy(elements.row(), result);
    return;
  }
  for (size_t lane = 0, lanes = instruction.lanes; lane < lanes; ++lane) {
    result[lane] = mask[lane] != 0 ? elements[lane] : 0;
  }
}

void store(Machine& machine, const Instruction& instruction) {
  const Elements elements(machine, instruction);
  const Lanes<Word> value(machine, instruction.operands[2]);
  for (size_t lane = 0, lanes = instruction.lanes; lane < lanes; ++lane)
    elements[lane] = value[lane];
}

void require(Machine& machine, const Instruction& instruction) {
  const Lanes<Word> condition(machine, instruction.operands[0]);
  const Lanes<Word> mask(machine, instruction.operands[1]);
  for (size_t lane = 0; lane < instruction.lanes; ++lane) {
    if (mask[lane] != 0 && condition[lane] == 0) fail(machine.messages[instruction.target]);
  }
}

void require_below(Machine& machine, const Instruction& instruction) {
  const Lanes<Word> index(machine, instruction.operands[0]);
  const Lanes<Word> size(machine, instruction.operands[1]);
  const Lanes<Word> mask(machine, instruction.operands[2]);
  for (size_t lane = 0; lane < instruction.lanes; ++lane) {
    if (mask[lane] != 0 && (index[lane] < 0 || index[lane] >= size[lane])) {
      fail(machine.messages[instruction.target], index[lane], ", but its size is ", size[lane]);
    }
  }
}

void jump_unless(Machine& machine, const Instruction& instruction) {
  if (machine.slots[instruction.operands[0].slot] == 0) machine.next = instruction.target;
}

}  // namespace relax::operations
