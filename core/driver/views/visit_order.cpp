#include "core/driver/views/visit_order.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <unordered_map>
#include <utility>

#include "core/tir/tree.h"

namespace relax {
namespace {

constexpr size_t most_blocks = 12;
constexpr size_t most_loops = 32;
constexpr size_t most_work = 2'000'000;  // Nodes that are evaluated for one block.

// Whole numbers, in doubles so that nothing overflows. A condition is 0 or 1.
struct Stretch {
  double low;
  double high;
};

Stretch around(std::initializer_list<double> values) {
  return {std::min(values), std::max(values)};
}
Stretch truth(bool must, bool may) { return {must ? 1.0 : 0.0, may ? 1.0 : 0.0}; }

Stretch remainder_of(Stretch a, double divisor) {
  const double base = std::floor(a.low / divisor) * divisor;
  return a.high < base + divisor ? Stretch{a.low - base, a.high - base} : Stretch{0, divisor - 1};
}

// It is exact for single values.
std::optional<Stretch> combine(ScalarKind kind, Stretch a, Stretch b) {
  using enum ScalarKind;
  if ((kind == FloorDiv || kind == FloorMod) && (b.low != b.high || b.low <= 0))
    return std::nullopt;
  const bool are_one = a.low == b.high && a.high == b.low;
  const bool overlap = a.low <= b.high && b.low <= a.high;
  switch (kind) {
    case Add: return Stretch{a.low + b.low, a.high + b.high};
    case Sub: return Stretch{a.low - b.high, a.high - b.low};
    case Mul: return around({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    case FloorDiv: return Stretch{std::floor(a.low / b.low), std::floor(a.high / b.low)};
    case FloorMod: return remainder_of(a, b.low);
    case And:
    case Min: return Stretch{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Or:
    case Max: return Stretch{std::max(a.low, b.low), std::max(a.high, b.high)};
    case Less: return truth(a.high < b.low, a.low < b.high);
    case LessEqual: return truth(a.high <= b.low, a.low <= b.high);
    case Greater: return truth(a.low > b.high, a.high > b.low);
    case GreaterEqual: return truth(a.low >= b.high, a.high >= b.low);
    case Equal: return truth(are_one, overlap);
    case NotEqual: return truth(!overlap, !are_one);
    default: return std::nullopt;
  }
}

// Halves the steps of each loop in turn, and drops the halves that cannot come to a new cell. So
// the work goes by the size of the corner, and not by that of the nest.
class Walk {
 public:
  Walk(const tir::Place& block, const Region& written, VisitOrder& order)
      : row_(written.ranges[0].min),
        column_(written.ranges[1].min),
        order_(order),
        is_visited_(order.rows * order.columns) {
    for (const tir::Place* place = &block; place; place = place->parent) add(*place);
    std::ranges::reverse(loops_);
  }

  bool run() {
    if (loops_.size() > most_loops) return false;
    // One that nothing here depends on only repeats the visits.
    for (const Scalar value : conditions_) evaluate(value);
    evaluate(row_);
    evaluate(column_);
    std::erase_if(loops_, [&](Scalar var) { return !steps_.at(var).is_used; });
    visit(0);
    return !is_lost_;
  }

 private:
  struct Steps {
    Stretch stretch;
    bool is_used = false;
  };

  void add(const tir::Place& place) {
    if (const For* loop = place.loop()) {
      const auto [first, count] = std::pair(as_int(loop->range.min), as_int(loop->range.extent));
      if (!first || !count || *count <= 0 || loop->step) return;
      const auto low = static_cast<double>(*first);
      steps_[loop->var] = {{low, low + static_cast<double>(*count) - 1}};
      loops_.push_back(loop->var);
    } else if (const Block* block = place.block()) {
      for (const BlockAxis& axis : block->axes) axes_[axis.var] = axis.value;
      if (block->predicate) conditions_.push_back(block->predicate);
    } else if (place.stmt->as<IfElse>() || place.stmt->as<While>()) {
      is_lost_ = true;
    }
  }

  Stretch evaluate(Scalar value) {
    is_lost_ = is_lost_ || ++work_ > most_work;
    if (is_lost_) return {};
    if (const auto number = as_int(value)) return around({static_cast<double>(*number)});
    if (value->kind == ScalarKind::Cast) return evaluate(value->operands[0]);
    if (const auto axis = axes_.find(value); axis != axes_.end()) return evaluate(axis->second);
    if (const auto loop = steps_.find(value); loop != steps_.end()) {
      loop->second.is_used = true;
      return loop->second.stretch;
    }
    std::optional<Stretch> result;
    if (value->operands.size() == 2)
      result = combine(value->kind, evaluate(value->operands[0]), evaluate(value->operands[1]));
    is_lost_ = is_lost_ || !result || !std::isfinite(result->high - result->low);
    return result.value_or(Stretch());
  }

  // The first that the steps which are left may come to, and that has had no visit.
  std::optional<int64_t> new_cell() {
    if (std::ranges::any_of(conditions_, [&](Scalar each) { return evaluate(each).high == 0; }))
      return std::nullopt;
    const auto within = [&](Scalar index, int64_t size) {
      const Stretch stretch = evaluate(index);
      const auto clamped = [&](double end) {
        return is_lost_ ? 0 : static_cast<int64_t>(std::clamp(end, 0.0, static_cast<double>(size)));
      };
      return std::pair(clamped(stretch.low), clamped(stretch.high + 1));
    };
    const auto [top, bottom] = within(row_, order_.rows);
    const auto [left, right] = within(column_, order_.columns);
    for (int64_t row = top; row < bottom; ++row) {
      for (int64_t cell = row * order_.columns + left; cell < row * order_.columns + right;
           ++cell) {
        if (!is_visited_[cell]) return cell;
      }
    }
    return std::nullopt;
  }

  void visit(size_t depth) {
    const auto cell = new_cell();
    if (!cell) return;
    const auto is_settled = [&](Scalar var) {
      return steps_.at(var).stretch.low == steps_.at(var).stretch.high;
    };
    while (depth < loops_.size() && is_settled(loops_[depth])) ++depth;
    if (depth == loops_.size()) {
      is_visited_[*cell] = true;
      order_.cells.push_back(*cell);
      return;
    }
    Stretch& steps = steps_.at(loops_[depth]).stretch;
    const Stretch whole = steps;
    const double middle = std::floor((whole.low + whole.high) / 2);
    // Past the doubles that are whole numbers, a half would be no smaller.
    is_lost_ = is_lost_ || middle + 1 == middle || middle >= whole.high;
    for (const Stretch half : {Stretch{whole.low, middle}, Stretch{middle + 1, whole.high}}) {
      steps = half;
      visit(depth);
    }
    steps = whole;
  }

  Scalar row_;
  Scalar column_;
  VisitOrder& order_;
  std::vector<bool> is_visited_;
  std::vector<Scalar> loops_;  // The outermost first.
  std::vector<Scalar> conditions_;
  std::unordered_map<Scalar, Steps> steps_;
  ScalarMap axes_;
  size_t work_ = 0;
  bool is_lost_ = false;
};

// Null unless it writes one element of a matrix, and has no block in it that does the writing.
const Region* element_written_by(const tir::Place& place) {
  const Block* block = place.block();
  if (!block || !block->writes || block->writes->empty() || !place.blocks().empty()) return nullptr;
  const Region& region = (*block->writes)[0];
  const auto is_point = [](const Range& range) { return is_int(range.extent, 1); };
  return region.ranges.size() == 2 && std::ranges::all_of(region.ranges, is_point) ? &region
                                                                                   : nullptr;
}

}  // namespace

std::vector<VisitOrder> visit_orders_of(const PrimFunc* function) {
  std::vector<VisitOrder> orders;
  size_t tried = 0;
  const tir::Tree tree(function);
  for (const tir::Place& place : tree.root().subtree()) {
    const Region* written = element_written_by(place);
    const auto shape = written ? as_ints(written->buffer->shape) : std::nullopt;
    if (!shape || shape->size() != 2 || std::ranges::min(*shape) <= 0) continue;
    if (++tried > most_blocks) break;
    VisitOrder order{std::string(place.block()->name),
                     std::string(written->buffer->name),
                     std::min((*shape)[0], longest_visited_side),
                     std::min((*shape)[1], longest_visited_side),
                     std::ranges::max(*shape) > longest_visited_side,
                     {}};
    if (Walk(place, *written, order).run()) orders.push_back(std::move(order));
  }
  return orders;
}

}  // namespace relax
