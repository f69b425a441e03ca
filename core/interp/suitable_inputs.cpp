#include "core/interp/suitable_inputs.h"

#include <cmath>
#include <map>
#include <random>

#include "core/interp/input_flow.h"
#include "core/ir/element_bits.h"

namespace relax::interp {
namespace {

constexpr size_t most_runs = 8;
constexpr int64_t measured_elements = 4096;
// Past these, a weight makes up for something other than its fan-in.
constexpr double least_factor = 1e-4;
constexpr double greatest_factor = 16;

std::byte* element_at(const Array& array, int64_t index) {
  return &array.storage->bytes[array.offset + index * array.dtype.bytes()];
}

double number_at(const Array& array, int64_t index) {
  const Element element = load_element(array.dtype, element_at(array, index));
  return array.dtype.is_float() ? element.real : static_cast<double>(element.integer);
}

// Of a sample, whose step is odd so as not to keep to one column. The mean counts for half: it tells
// no input from another, and would take over after some layers of an activation such as sigmoid.
double magnitude_of(const Array& array) {
  double sum = 0;
  double squares = 0;
  double count = 0;
  const int64_t size = array.size();
  for (int64_t i = 0; i < size; i += (size / measured_elements) | 1, ++count) {
    const double number = number_at(array, i);
    sum += number;
    squares += number * number;
  }
  return count > 0 ? std::sqrt((squares - 0.75 * sum * sum / count) / count) : 1;
}

void multiply(const Array& array, double factor) {
  for (int64_t i = 0, size = array.dtype.is_float() ? array.size() : 0; i < size; ++i)
    store_element(array.dtype, element_at(array, i), {.real = number_at(array, i) * factor});
}

// From a `draw` that is even between 0 and 1.
double float_in(Domain domain, double draw) {
  const double away_from_zero = 0.25 + 0.75 * draw;
  switch (domain) {
    case Domain::NotZero: return draw < 0.5 ? -0.25 - 1.5 * draw : 1.5 * draw - 0.5;
    case Domain::Positive: return away_from_zero;
    case Domain::AboveOne: return 1 + away_from_zero;
    case Domain::ZeroOrOne: return std::floor(2 * draw);
    default: return 2 * draw - 1;
  }
}

int64_t integer_in(const InputNeed& need, DType dtype, double draw) {
  const bool is_mask = dtype.is_bool() || need.domain == Domain::ZeroOrOne;
  const int64_t room = int64_t{1} << std::min(dtype.bits - 1, 30);
  const int64_t end = std::min(need.bound.value_or(4), is_mask ? 2 : room);
  const int64_t begin = need.domain == Domain::Any || need.domain == Domain::ZeroOrOne ? 0 : 1;
  return begin +
         static_cast<int64_t>(draw * static_cast<double>(std::max<int64_t>(end - begin, 0)));
}

void draw(const Array& array, const InputNeed& need, std::mt19937& random) {
  const int64_t size = array.size();
  const bool is_mask = array.dtype.is_bool() || need.domain == Domain::ZeroOrOne;
  double unit = 0;
  for (int64_t i = 0; i < size; ++i) {
    // Of two neighbours, a mask hides one, so that no row is hidden whole.
    const double opposite = unit < 0.5 ? 0.75 : 0.25;
    unit = is_mask && i % 2 == 1 ? opposite : std::ldexp(static_cast<double>(random()), -32);
    store_element(array.dtype, element_at(array, i),
                  {integer_in(need, array.dtype, unit), float_in(need.domain, unit)});
  }
}

void add_arrays(const Value& value, std::vector<Array>& arrays) {
  if (value.as<Array>()) arrays.push_back(value.array());
  if (!value.as<Fields>()) return;
  for (const Value& field : value.fields()) add_arrays(field, arrays);
}

// Watches the kernels of one run, and scales each weight just before it is used.
class Watcher {
 public:
  // The function is given `copies` of the `inputs`, since it may write to them.
  Watcher(const std::vector<Array>& inputs, const Values& copies, std::vector<bool> is_fixed)
      : flows(std::move(is_fixed)), inputs_(inputs) {
    for (const Value& copy : copies) add_arrays(copy, copies_);
    for (size_t i = 0; i < copies_.size(); ++i)
      note(copies_[i], flows.of_input(i, copies_[i].dtype));
  }

  void before_kernel(const PrimFunc* kernel, const Values& args) {
    auto arguments = map_each(args, [&](const Value& arg) { return argument_of(arg); });
    const std::vector<FlowArgument> before = arguments;
    for (const auto& [input, wanted] : flows.follow(kernel, arguments)) {
      const double factor = std::clamp(wanted, least_factor, greatest_factor);
      std::map<Place, Array> scaled{{place_of(inputs_[input]), inputs_[input]},
                                    {place_of(copies_[input]), copies_[input]}};
      // An operand that was made from several inputs grows with them all, and is scaled once.
      for (size_t i = 0; i < args.size(); ++i) {
        const InputSet& scales = before[i].flow.scales;
        if (!scales.empty() && scales[0] == input)
          scaled.emplace(place_of(args[i].array()), args[i].array());
      }
      for (const auto& entry : scaled) multiply(entry.second, factor);
    }
    for (size_t i = 0; i < args.size(); ++i) {
      if (arguments[i].is_written && args[i].as<Array>()) note(args[i].array(), arguments[i].flow);
    }
  }

  InputFlows flows;

 private:
  using Place = std::pair<const Storage*, int64_t>;
  struct Known {
    std::weak_ptr<Storage> storage;  // Another may come to have its address.
    Flow flow;
  };

  static Place place_of(const Array& array) { return {array.storage.get(), array.offset}; }
  void note(const Array& array, const Flow& flow) {
    known_[place_of(array)] = {array.storage, flow};
  }

  FlowArgument argument_of(const Value& arg) const {
    if (const auto* number = arg.as<Number>()) {
      return {{.value = number->dtype.is_float() ? number->float_value
                                                 : static_cast<double>(number->int_value)}};
    }
    if (!arg.as<Array>()) return {};
    const Array& array = arg.array();
    const auto found = known_.find(place_of(array));
    const bool is_known = found != known_.end() && !found->second.storage.expired();
    Flow flow = is_known ? found->second.flow : Flow();
    if (!is_known && array.size() == 1) flow.value = number_at(array, 0);
    flow.magnitude = magnitude_of(array);
    return {flow, array.shape};
  }

  const std::vector<Array>& inputs_;
  std::vector<Array> copies_;
  std::map<Place, Known> known_;
};

}  // namespace

void make_suitable(const Values& inputs, const std::vector<bool>& is_given, uint32_t seed,
                   TrialRun run, Budget& budget) {
  std::vector<Array> arrays;
  std::vector<bool> is_kept;
  for (size_t i = 0; i < inputs.size(); ++i) {
    add_arrays(inputs[i], arrays);
    is_kept.resize(arrays.size(), is_given[i]);
  }
  if (!contains(is_kept, false)) return;
  const int64_t steps = budget.steps;
  std::vector<InputNeed> needs(arrays.size());
  for (size_t runs = 1;; ++runs) {
    std::mt19937 random(seed);
    std::vector<bool> is_fixed = is_kept;
    for (size_t i = 0; i < arrays.size(); ++i) {
      if (!is_kept[i]) draw(arrays[i], needs[i], random);
      if (needs[i].domain >= Domain::AboveOne) is_fixed[i] = true;
    }
    budget.steps = steps;
    const Values copies = copies_of(inputs, budget);
    Watcher watcher(arrays, copies, is_fixed);
    watcher.flows.needs = needs;
    std::string printed;
    Runtime runtime{budget, printed};
    runtime.before_kernel = [&](const PrimFunc* kernel, const Values& args) {
      watcher.before_kernel(kernel, args);
    };
    try {
      run(copies, runtime);
    } catch (const OverBudget&) {
      throw;
    } catch (const Diagnostic&) {
      // The kernel that failed has told what it needs, or else the caller meets this error too.
      if (watcher.flows.needs == needs) return;
    }
    if (watcher.flows.needs == needs || runs == most_runs) return;
    needs = watcher.flows.needs;
  }
}

}  // namespace relax::interp
