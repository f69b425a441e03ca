#include "core/interp/ordering.h"

#include <cmath>
#include <map>
#include <numeric>

#include "core/ir/element_bits.h"
#include "core/ir/numbers.h"
#include "core/ir/spelling.h"
#include "core/support/sorting.h"

namespace relax::interp {
namespace {

using Elements = std::vector<Element>;

Element convert(Element element, DType from, DType to) {
  if (to.is_float())
    return {.real = round_to(
                to, from.is_float() ? element.real : static_cast<double>(element.integer))};
  if (to.is_bool()) return {element.integer != 0 || element.real != 0};
  return {wrap_to(to, from.is_float() ? truncate_to_int(element.real) : element.integer)};
}

// NaN comes after every number.
struct Ascending {
  bool operator()(Element a, Element b) const {
    if (dtype.is_float()) return a.real < b.real || (std::isnan(b.real) && !std::isnan(a.real));
    return dtype.is_uint() ? static_cast<uint64_t>(a.integer) < static_cast<uint64_t>(b.integer)
                           : a.integer < b.integer;
  }
  bool operator()(const Elements& a, const Elements& b) const {
    return std::ranges::lexicographical_compare(a, b, *this);
  }
  DType dtype;
};

// A tensor, unpacked.
struct Table {
  DType dtype;
  Shape shape;
  Elements elements{};
};

// The lines of a shape along one axis: `count` of them, each of `length` elements.
struct Lines {
  Lines(const Shape& shape, int64_t given_axis) {
    const auto rank = std::ssize(shape);
    if (given_axis < -rank || given_axis >= rank)
      fail("a tensor of rank ", rank, " has no axis ", given_axis);
    axis = static_cast<size_t>((given_axis + rank) % rank);
    length = shape[axis];
    for (size_t i = 0; i < shape.size(); ++i) {
      if (i != axis) count *= shape[i];
      if (i > axis) stride *= shape[i];
    }
    if (length == 0) count = 0;
  }

  size_t position(int64_t line, int64_t step) const {
    return static_cast<size_t>((line / stride * length + step) * stride + line % stride);
  }

  size_t axis;
  int64_t length;
  int64_t count = 1;
  int64_t stride = 1;
};

class Ordering {
 public:
  Ordering(const std::vector<Value>& args, Attrs attrs, Budget& budget)
      : args_(args), attrs_(attrs), budget_(budget) {}

  Value scan(bool multiplies) {
    const Table x = operand(0);
    const Attr& axis = attrs_.at("axis");
    Table result{dtype_or(x.dtype), axis.is_none() ? Shape{std::ssize(x.elements)} : x.shape,
                 x.elements};
    const Lines lines(result.shape, axis.is_none() ? 0 : axis.to_int());
    const bool is_exclusive = attrs_.is_set("exclusive");
    for (int64_t line = 0; line < lines.count; ++line) {
      Element total = convert({multiplies}, dtypes::int64, result.dtype);
      for (int64_t step = 0; step < lines.length; ++step) {
        Element& element = result.elements[lines.position(line, step)];
        const Element before = total;
        const Element term = convert(element, x.dtype, result.dtype);
        const auto a = static_cast<uint64_t>(total.integer);
        const auto b = static_cast<uint64_t>(term.integer);
        total = convert({static_cast<int64_t>(multiplies ? a * b : a + b),
                         multiplies ? total.real * term.real : total.real + term.real},
                        result.dtype, result.dtype);
        element = is_exclusive ? before : total;
      }
    }
    return value_of(result);
  }

  // The first `k` of each line in order, or all for 0, and then where they were.
  std::pair<Value, Value> sorted(bool descends, int64_t k) {
    const Table x = operand(0);
    const Lines lines(x.shape, attrs_.at("axis").to_int());
    Table values{x.dtype, x.shape};
    values.shape[lines.axis] = k > 0 ? std::min(k, lines.length) : lines.length;
    const Lines kept(values.shape, static_cast<int64_t>(lines.axis));
    values.elements.resize(kept.count * kept.length);
    Table indices{dtype_or(x.dtype), values.shape, values.elements};
    for (int64_t line = 0; line < lines.count; ++line) {
      const auto at = [&](int64_t step) { return x.elements[lines.position(line, step)]; };
      const std::vector<size_t> order = sorted_positions(lines.length, [&](int64_t a, int64_t b) {
        const Ascending less{x.dtype};
        if (less(at(a), at(b))) return !descends;
        return less(at(b), at(a)) ? descends : a < b;
      });
      for (int64_t step = 0; step < kept.length; ++step) {
        const auto from = static_cast<int64_t>(order[step]);
        values.elements[kept.position(line, step)] = at(from);
        indices.elements[kept.position(line, step)] = convert({from}, dtypes::int64, indices.dtype);
      }
    }
    return {value_of(values), value_of(indices)};
  }

  Value topk() {
    const auto [values, indices] = sorted(attrs_.is_set("largest"), attrs_.at("k").to_int());
    const Name wanted = attrs_.at("ret_type").to_string();
    if (wanted == "both") return tuple_of({values, indices});
    return wanted == "values" ? values : indices;
  }

  // For each sample, where the running sum of its row of probabilities first passes it.
  Value multinomial() {
    const Table probabilities = operand(0);
    const Table samples = operand(1);
    Table result = operand(2);
    if (probabilities.shape.size() != 2 || samples.shape != result.shape)
      fail("R.multinomial_from_uniform needs a matrix, and the index of a row for each sample");
    const Lines rows(probabilities.shape, 1);
    for (size_t i = 0; i < result.elements.size(); ++i) {
      const int64_t row = result.elements[i].integer;
      if (row < 0 || row >= rows.count) fail("R.multinomial_from_uniform has no row ", row);
      spend(budget_, rows.length);
      int64_t step = 0;
      for (double sum = 0; step < rows.length - 1; ++step) {
        sum = round_to(probabilities.dtype,
                       sum + probabilities.elements[rows.position(row, step)].real);
        if (samples.elements[i].real < sum) break;
      }
      result.elements[i] = convert({step}, dtypes::int64, dtype_or(dtypes::int64));
    }
    result.dtype = dtype_or(dtypes::int64);
    return value_of(result);
  }

  // A row for each axis, and a column for each element that is not zero.
  Value nonzero() {
    Table x = operand(0);
    if (x.shape.empty()) x.shape = {1};
    Table result{dtypes::int64, {std::ssize(x.shape), 0}};
    for (int64_t axis = 0; axis < std::ssize(x.shape); ++axis) {
      const Lines lines(x.shape, axis);
      for (int64_t i = 0; i < std::ssize(x.elements); ++i) {
        if (x.elements[i].integer != 0 || x.elements[i].real != 0)
          result.elements.push_back({i / lines.stride % lines.length});
      }
      if (axis == 0) result.shape[1] = std::ssize(result.elements);
      count_elements(result.shape[1] * (axis + 1));
    }
    return value_of(result);
  }

  // The operands after the tensor: sorted, return_index, return_inverse, return_counts, axis.
  Value unique() {
    Table x = operand(0);
    const bool has_axis = args_.size() > 5;
    if (!has_axis) x.shape = {std::ssize(x.elements)};
    const Lines lines(x.shape, has_axis ? args_[5].integer() : 0);
    const std::vector<Steps> groups = equal_slices(x, lines, args_[1].integer() != 0);

    Table values{x.dtype, x.shape, Elements(groups.size() * lines.count)};
    values.shape[lines.axis] = std::ssize(groups);
    const Lines kept(values.shape, static_cast<int64_t>(lines.axis));
    Elements firsts;
    Elements inverse(lines.length);
    Elements counts;
    for (int64_t i = 0; i < std::ssize(groups); ++i) {
      for (int64_t line = 0; line < lines.count; ++line)
        values.elements[kept.position(line, i)] = x.elements[lines.position(line, groups[i][0])];
      firsts.push_back({groups[i][0]});
      for (const int64_t step : groups[i]) inverse[step] = {i};
      counts.push_back({std::ssize(groups[i])});
    }
    std::vector results{value_of(values)};
    size_t option = 2;
    for (const Elements& extra : {firsts, inverse, counts}) {
      if (args_[option++].integer() != 0)
        results.push_back(value_of({dtypes::int64, {std::ssize(extra)}, extra}));
    }
    return results.size() == 1 ? results[0] : tuple_of(results);
  }

 private:
  using Steps = std::vector<int64_t>;

  // The steps along `lines`, grouped by the slice of `x` there: by value, or else as first met.
  std::vector<Steps> equal_slices(const Table& x, const Lines& lines, bool by_value) {
    count_elements(lines.length);
    std::map<Elements, Steps, Ascending> by_slice(Ascending{x.dtype});
    for (int64_t step = 0; step < lines.length; ++step) {
      Elements slice;
      for (int64_t line = 0; line < lines.count; ++line)
        slice.push_back(x.elements[lines.position(line, step)]);
      by_slice[slice].push_back(step);
    }
    std::vector<Steps> groups = map_each(by_slice, [](const auto& entry) { return entry.second; });
    if (!by_value) sort_by(groups);
    return groups;
  }

  DType dtype_or(DType fallback) const {
    const Attr* dtype = attrs_.find("dtype");
    return !dtype || dtype->to_dtype().is_void() ? fallback : dtype->to_dtype();
  }

  void count_elements(int64_t count) {
    constexpr int64_t bytes_per_element = 64;
    constexpr int64_t steps_per_element = 100;
    if (count > budget_.bytes / bytes_per_element)
      fail("ordering ", count, " elements needs more memory than is left in the budget");
    spend(budget_, count * steps_per_element);
  }

  Table operand(size_t index) {
    const TensorData data = args_[index].array().read();
    count_elements(static_cast<int64_t>(data.size()));
    Table table{data.dtype, data.shape.to_vector()};
    for (size_t i = 0; i < data.size(); ++i)
      table.elements.push_back(load_element(data.dtype, &data.bytes[i * data.dtype.bytes()]));
    return table;
  }

  Value value_of(const Table& table) {
    const DType dtype = table.dtype;
    const Array array = Array::zeros(dtype, table.shape, budget_);
    for (size_t i = 0; i < table.elements.size(); ++i)
      store_element(dtype, &array.storage->bytes[i * dtype.bytes()], table.elements[i]);
    return {array};
  }

  const std::vector<Value>& args_;
  Attrs attrs_;
  Budget& budget_;
};

}  // namespace

std::optional<Value> run_ordering_operator(std::string_view name, const std::vector<Value>& args,
                                           Attrs attrs, Budget& budget) {
  Ordering ordering(args, attrs, budget);
  if (name == "cumsum" || name == "cumprod") return ordering.scan(name == "cumprod");
  if (name == "sort") return ordering.sorted(attrs.is_set("descending"), 0).first;
  if (name == "argsort") return ordering.sorted(attrs.is_set("descending"), 0).second;
  if (name == "topk") return ordering.topk();
  if (name == "multinomial_from_uniform") return ordering.multinomial();
  if (name == "nonzero") return ordering.nonzero();
  if (name == "unique") return ordering.unique();
  return std::nullopt;
}

}  // namespace relax::interp
