// Each store of a kernel is read once, with a Flow in place of each number:
//
//   y[i] = x[i] / T.sqrt(v[i] + 1e-5)        v must be positive
//   y[i] = table[ids[i]]                     ids must be below the table's length
//   y[i] = x[i] + (1 - m[i]) * -1e9          m is a mask
//   y[i] = y[i] + x[k] * w[k, i]             w is scaled by its fan-in, and by the size of x

#include "core/interp/input_flow.h"

#include <array>
#include <cmath>

#include "core/arith/analyzer.h"
#include "core/ir/choice_chain.h"
#include "core/support/hash_map.h"
#include "core/support/scoped_map.h"

namespace relax::interp {
namespace {

constexpr size_t most_inputs = 4;
// A bias as large as what it is added to would drown that, layer by layer.
constexpr double bias_scale = 0.125;
// An index that something is added to stays as small as `--run` has it.
constexpr int64_t computed_index_bound = 4;

InputSet both(InputSet a, const InputSet& b) {
  for (const size_t input : b) {
    if (!contains(a, input)) a.push_back(input);
  }
  return a.size() > most_inputs ? InputSet() : a;
}

Flow literal_flow(double value) { return {.magnitude = std::fabs(value), .value = value}; }

// Of what is sometimes the one and sometimes the other.
Flow either(const Flow& a, const Flow& b) {
  return {.terms = both(a.terms, b.terms),
          .signs = both(a.signs, b.signs),
          .scales = a.is_activation || b.is_activation ? InputSet() : both(a.scales, b.scales),
          .is_activation = a.is_activation || b.is_activation,
          .magnitude = std::max(a.magnitude, b.magnitude),
          .stride = std::max(a.stride, b.stride)};
}

bool hides_what_it_is_added_to(std::optional<double> factor) {
  return factor && (*factor <= -1e4 || *factor >= 1e6);
}

Scalar without_casts(Scalar scalar) {
  while (scalar->kind == ScalarKind::Cast) scalar = scalar->operands[0];
  return scalar;
}

}  // namespace

class InputFlows::Call {
 public:
  Call(InputFlows& flows, const PrimFunc* kernel, std::vector<FlowArgument>& arguments)
      : flows_(flows) {
    for (size_t i = 0; i < arguments.size(); ++i) bind(kernel->params[i], arguments[i]);
    visit(kernel->body);
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Buffer buffer = kernel->params[i].buffer;
      arguments[i].is_written = buffer && stores_.contains(buffer->data);
      if (arguments[i].is_written) arguments[i].flow = values_[buffer->data];
    }
  }

  std::vector<std::pair<size_t, double>> factors;

 private:
  void bind(const KernelParam& param, const FlowArgument& argument) {
    values_[param.buffer ? param.buffer->data : param.var] = argument.flow;
    const auto define = [&](Scalar var, int64_t size) {
      if (is_var(var) && var->dtype.is_integer()) sizes_.emplace(var, int_imm(size, var->dtype));
    };
    if (!param.buffer) {
      if (const auto value = argument.flow.value; value && std::fabs(*value) < INT32_MAX)
        define(param.var, static_cast<int64_t>(*value));
      return;
    }
    for (size_t axis = 0; axis < std::min(argument.shape.size(), param.buffer->shape.size());
         ++axis)
      define(param.buffer->shape[axis], argument.shape[axis]);
  }

  std::optional<int64_t> size_of(Scalar size) const {
    return as_int(size->has_vars ? Analyzer().simplify(substitute(size, sizes_)) : size);
  }
  double trips_of(Scalar extent) const {
    return static_cast<double>(std::max<int64_t>(size_of(extent).value_or(1), 1));
  }
  Scalar memory_of(Buffer buffer) const { return value_or(viewed_, buffer->data, buffer->data); }

  void visit(Stmt stmt) {
    if (!stmt) return;
    if (const auto* seq = stmt->as<StmtSeq>()) {
      for (const Stmt part : seq->stmts) visit(part);
    } else if (const auto* loop = stmt->as<For>()) {
      const ScopedValue inside(trips_, trips_ * trips_of(loop->range.extent));
      visit(loop->body);
    } else if (const auto* block = stmt->as<Block>()) {
      visit_block(block);
    } else if (const auto* store = stmt->as<Store>()) {
      visit_store(store);
    } else if (const auto* let = stmt->as<Let>()) {
      const Flow flow = flow_of(let->value);
      values_[let->var] = flow;
    } else if (const auto* branch = stmt->as<IfElse>()) {
      flow_of(branch->condition);
      visit(branch->then_body);
      visit(branch->else_body);
    } else if (const auto* annotated = stmt->as<Annotated>()) {
      visit(annotated->body);
    } else if (const auto* open_loop = stmt->as<While>()) {
      visit(open_loop->body);
    }
  }

  void visit_block(const Block* block) {
    double steps = 1;
    for (const BlockAxis& axis : block->axes) {
      if (axis.kind == AxisKind::Reduce) steps *= trips_of(axis.domain.extent);
    }
    for (const BufferView& view : block->views) {
      const Scalar memory = memory_of(view.source.buffer);
      viewed_[view.buffer->data] = memory;
    }
    {
      const ScopedValue once(trips_, trips_ / steps);
      visit(block->init);
    }
    visit(block->body);
  }

  void visit_store(const Store* store) {
    note_indices(store->buffer, store->indices);
    const Scalar memory = memory_of(store->buffer);
    const Scalar product = product_added_to(memory, store->value);
    const double* starts = stores_.find(memory);
    Flow flow =
        product && starts ? sum_of_products(product, trips_ / *starts) : flow_of(store->value);
    if (starts && !product) flow = either(values_[memory], flow);
    if (!flow.is_copy) flow.identity = ++flows_.identities_;
    values_[memory] = flow;
    stores_.try_add(memory, trips_);
  }

  // The `a * b` of `y[i] + a * b`, or null.
  Scalar product_added_to(Scalar memory, Scalar value) const {
    for (size_t side = 0; value->kind == ScalarKind::Add && side < 2; ++side) {
      const Scalar total = value->operands[side];
      const Scalar term = without_casts(value->operands[1 - side]);
      if (total->kind == ScalarKind::Load && memory_of(total->buffer) == memory &&
          term->kind == ScalarKind::Mul)
        return term;
    }
    return {};
  }

  Flow sum_of_products(Scalar product, double fan_in) {
    const Flow a = flow_of(product->operands[0]);
    const Flow b = flow_of(product->operands[1]);
    double magnitude = std::sqrt(fan_in) * a.magnitude * b.magnitude;
    if (is_square(product, a, b)) return {.is_activation = true, .magnitude = magnitude};
    // Weights come after the data among a function's parameters.
    const bool is_second = can_scale(b) && (!can_scale(a) || b.scales[0] > a.scales[0]);
    if ((is_second || can_scale(a)) && magnitude > 0 && std::isfinite(magnitude)) {
      scale(is_second ? b : a, 1 / magnitude);
      magnitude = 1;
    }
    for (const size_t input : both(a.scales, b.scales)) flows_.is_scaled_[input] = true;
    return {.signs = both(a.signs, b.signs), .is_activation = true, .magnitude = magnitude};
  }

  bool can_scale(const Flow& flow) const {
    const auto is_scaled = [&](size_t input) -> bool { return flows_.is_scaled_[input]; };
    return !flow.scales.empty() && std::ranges::none_of(flow.scales, is_scaled);
  }

  void scale(const Flow& flow, double factor) {
    for (const size_t input : flow.scales) {
      factors.emplace_back(input, factor);
      flows_.is_scaled_[input] = true;
    }
  }

  void require(const InputSet& inputs, Domain domain) {
    for (const size_t input : inputs)
      flows_.needs[input].domain = std::max(flows_.needs[input].domain, domain);
  }

  void require_divisor(const Flow& flow) {
    if (!flow.is_activation) require(flow.signs, flow.is_copy ? Domain::NotZero : Domain::Positive);
  }

  void note_indices(Buffer buffer, Scalars indices) {
    for (size_t axis = 0; axis < std::min(indices.size(), buffer->shape.size()); ++axis) {
      const Flow index = flow_of(indices[axis]);
      const auto size = index.terms.empty() ? std::nullopt : size_of(buffer->shape[axis]);
      if (!size) continue;
      const auto steps =
          static_cast<int64_t>(static_cast<double>(*size) / std::max(index.stride, 1.0));
      const int64_t bound = index.is_copy ? *size : std::min(steps, computed_index_bound);
      for (const size_t input : index.terms)
        flows_.needs[input].bound = std::min(flows_.needs[input].bound.value_or(bound), bound);
    }
  }

  static bool is_square(Scalar product, const Flow& a, const Flow& b) {
    return (a.identity != 0 && a.identity == b.identity) ||
           same(product->operands[0], product->operands[1]);
  }

  Flow flow_of(Scalar scalar) {
    switch (scalar->kind) {
      case ScalarKind::Int: return literal_flow(static_cast<double>(scalar->int_value));
      case ScalarKind::Float: return literal_flow(scalar->float_value);
      case ScalarKind::Var:
        return sizes_.contains(scalar) ? flow_of(sizes_.at(scalar)) : values_[scalar];
      case ScalarKind::Load:
        note_indices(scalar->buffer, scalar->operands);
        return values_[memory_of(scalar->buffer)];
      default: break;
    }
    const std::vector<Flow> parts =
        map_each(scalar->operands, [&](Scalar operand) { return flow_of(operand); });
    Flow flow = combined(scalar, parts);
    flow.is_activation = std::ranges::any_of(parts, &Flow::is_activation);
    if (flow.is_activation) flow.scales = {};
    return flow;
  }

  Flow combined(Scalar scalar, const std::vector<Flow>& parts) {
    switch (scalar->kind) {
      case ScalarKind::Cast:
      case ScalarKind::Broadcast:
      case ScalarKind::Ramp: return parts[0];
      case ScalarKind::Select: return either(parts[1], parts[2]);
      case ScalarKind::Add:
      case ScalarKind::Sub: return sum(scalar, parts[0], parts[1]);
      case ScalarKind::Mul: return product(scalar, parts[0], parts[1]);
      case ScalarKind::Div:
      case ScalarKind::Mod:
      case ScalarKind::FloorDiv:
      case ScalarKind::FloorMod:
        require_divisor(parts[1]);
        if (scalar->kind != ScalarKind::Div) return {};
        return {.signs = both(parts[0].signs, parts[1].signs),
                .scales = parts[0].scales,
                .magnitude = parts[1].magnitude > 0 ? parts[0].magnitude / parts[1].magnitude : 1};
      case ScalarKind::Min:
      case ScalarKind::Max:
        if (scalar->kind == ScalarKind::Max && (parts[0].value >= 0.0 || parts[1].value >= 0.0))
          return {};
        return {.signs = both(parts[0].signs, parts[1].signs)};
      case ScalarKind::Call: return parts.empty() ? Flow() : result_of(scalar->name, parts);
      default: return {};
    }
  }

  Flow sum(Scalar scalar, const Flow& a, const Flow& b) {
    if (a.is_activation != b.is_activation && can_scale(a.is_activation ? b : a))
      scale(a.is_activation ? b : a, bias_scale);
    Flow flow = either(a, b);
    if (a.scales.empty() || b.scales.empty()) flow.scales = {};
    if (scalar->kind == ScalarKind::Sub) flow.signs = {};
    return flow;
  }

  Flow product(Scalar scalar, const Flow& a, const Flow& b) {
    if (hides_what_it_is_added_to(b.value)) require(a.terms, Domain::ZeroOrOne);
    if (hides_what_it_is_added_to(a.value)) require(b.terms, Domain::ZeroOrOne);
    // A gain near zero would shut its channel.
    if (a.is_activation && b.is_copy) require(b.scales, Domain::NotZero);
    if (b.is_activation && a.is_copy) require(a.scales, Domain::NotZero);
    const double magnitude = a.magnitude * b.magnitude;
    if (is_square(scalar, a, b)) return {.magnitude = magnitude};
    const bool flips = a.value.value_or(1) < 0 || b.value.value_or(1) < 0;
    return {.terms = both(a.terms, b.terms),
            .signs = flips ? InputSet() : both(a.signs, b.signs),
            .scales = a.scales.empty() ? b.scales : a.scales,
            .magnitude = magnitude,
            .stride = a.stride * b.stride * std::fabs(a.value.value_or(b.value.value_or(1)))};
  }

  Flow result_of(std::string_view function, const std::vector<Flow>& parts) {
    const Flow& x = parts[0];
    if (function == intrinsics::if_then_else.name || function == intrinsics::choice_chain.name) {
      Flow flow = parts.back();
      for (size_t i = 1; i + 1 < parts.size(); i += 2) flow = either(parts[i], flow);
      return flow;
    }
    if (contains(std::array{"sqrt", "rsqrt", "log", "log2", "log10"}, function))
      require(x.signs, Domain::Positive);
    if (function == "acosh") require(x.signs, Domain::AboveOne);
    if (function == "fmod") require_divisor(parts.back());
    if (function == "pow") {
      const std::optional<double> exponent = parts.back().value;
      if (!exponent || *exponent != std::trunc(*exponent)) require(x.signs, Domain::Positive);
      if (exponent && *exponent < 0) require_divisor(x);
    }
    const bool keeps_sign = contains(std::array{"sqrt", "tanh", "erf", "sinh", "atan"}, function);
    return {.signs = keeps_sign ? x.signs : InputSet()};
  }

  InputFlows& flows_;
  ScalarMap sizes_;
  HashMap<Scalar, Flow> values_;    // Of variables, and of memory by its pointer.
  HashMap<Scalar, Scalar> viewed_;  // By the pointer of a T.match_buffer.
  HashMap<Scalar, double> stores_;  // How often the first store to each memory runs.
  double trips_ = 1;                // How often the statement being read runs.
};

Flow InputFlows::of_input(size_t input, DType dtype) {
  return {.terms = {input},
          .signs = {input},
          .scales = dtype.is_float() ? InputSet{input} : InputSet(),
          .is_copy = true,
          .identity = ++identities_};
}

std::vector<std::pair<size_t, double>> InputFlows::follow(const PrimFunc* kernel,
                                                          std::vector<FlowArgument>& arguments) {
  if (arguments.size() != kernel->params.size()) return {};
  return Call(*this, kernel, arguments).factors;
}

}  // namespace relax::interp
