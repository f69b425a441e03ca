#include "core/builder/kernel.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "core/arith/regions.h"
#include "core/builder/loop_nest.h"
#include "core/ir/omitted_values.h"
#include "core/support/name_supply.h"
#include "core/support/scoped_map.h"

namespace relax {
namespace {

// A kernel knows nothing of its caller's sizes, not even that they are not negative.
const Analyzer& without_facts() {
  static const Analyzer analyzer;
  return analyzer;
}

KernelParam buffer_param(Buffer buffer) {
  return {scalar_var(cat("var_", buffer->name), dtypes::handle), buffer};
}

// An operand that is no variable is called after its position: A, B, ...
Name param_name(Expr operand, size_t position) {
  if (const auto* var = operand->as<Var>()) return var->name;
  return position < 26 ? cat(static_cast<char>('A' + position)) : cat("tensor_input_", position);
}

Buffer buffer_over(Name name, DType dtype, const Axes& axes) {
  const auto shape =
      map_each(axes, [](const Axis& axis) { return cast(axis.extent, dtypes::int64); });
  return make_buffer({.name = name, .dtype = dtype, .shape = shape});
}

bool has_elements(StructInfo type) {
  if (type->is_tuple()) return std::ranges::any_of(type->fields, has_elements);
  return std::ranges::none_of(type->dims.value_or(Scalars()),
                              [](Scalar size) { return is_int(size, 0); });
}

// The stages that some buffers need, each after those that it reads.
class Schedule {
 public:
  explicit Schedule(const std::vector<Stage>& stages) {
    for (const Stage& stage : stages) {
      for (const Buffer output : stage.outputs) writers_.emplace(output, &stage);
    }
  }

  void require(Buffer buffer) {
    const Stage* stage = value_or(writers_, buffer);
    if (!stage || !required_.insert(stage).second) return;
    for (const Buffer input : stage->inputs) require(input);
    order.push_back(stage);
  }

  std::vector<const Stage*> order;

 private:
  std::unordered_map<Buffer, const Stage*> writers_;
  std::unordered_set<const Stage*> required_;
};

}  // namespace

Scalar identity_of(Reducer reducer, DType dtype) {
  const Scalar zero = number(0, dtype);
  switch (reducer) {
    case Reducer::Sum: return zero;
    case Reducer::Product: return number(1, dtype);
    case Reducer::Max: return lowest_value(dtype);
    default: return highest_value(dtype);
  }
}

Scalar accumulate(Reducer reducer, Scalar total, Scalar term) {
  const bool is_logical = total->dtype.is_bool();
  switch (reducer) {
    case Reducer::Sum: return is_logical ? logical_or(total, term) : total + term;
    case Reducer::Product: return is_logical ? logical_and(total, term) : total * term;
    case Reducer::Max: return is_logical ? logical_or(total, term) : maximum(total, term);
    default: return is_logical ? logical_and(total, term) : minimum(total, term);
  }
}

Scalar number(double value, DType dtype) {
  if (dtype.is_void())
    fail("an operand's dtype is not known; give it one, as in R.Tensor((2, 3), \"float32\")");
  return literal(value, dtype);
}

Scalar math(Name function, Scalar x) {
  if (x->kind == ScalarKind::Float) {
    if (function == "floor") return float_imm(std::floor(x->float_value), x->dtype);
    if (function == "ceil") return float_imm(std::ceil(x->float_value), x->dtype);
    if (function == "round") return float_imm(std::nearbyint(x->float_value), x->dtype);
  }
  return intrinsic(function, x->dtype, {x});
}

std::vector<Expr> flat_operands(const Call* call) {
  std::vector<Expr> operands;
  operands.reserve(call->args.size());
  for (const Expr arg : call->args) {
    if (const auto* tuple = arg->as<Tuple>()) {
      operands.insert(operands.end(), tuple->fields.begin(), tuple->fields.end());
    } else {
      operands.push_back(arg);
    }
  }
  return operands;
}

bool is_read_when_lowering(Expr operand) {
  const auto* literal = operand->as<Constant>();
  return literal && (literal->data.shape.empty() || is_index(literal->data.dtype));
}

std::optional<std::vector<int64_t>> known_indices(Expr operand) {
  if (const Scalar value = operand->sinfo->value) return as_ints({value});
  const auto* literal = operand->as<Constant>();
  if (!literal || !is_index(literal->data.dtype) || is_omitted(literal->data)) return std::nullopt;
  std::vector<int64_t> indices(literal->data.size());
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = literal->data.element(i)->int_value;
  return indices;
}

Kernel::Kernel(const Call* call, const Builder& caller)
    : CallSite(call, without_facts()),
      name(call->op->name.substr(call->op->name.rfind('.') + 1)),
      caller(caller),
      operands_(flat_operands(call)) {}

size_t Kernel::flat_position(size_t index) const {
  size_t position = 0;
  for (const Expr earlier : call->args.slice(0, index)) {
    const auto* tuple = earlier->as<Tuple>();
    position += tuple ? tuple->fields.size() : 1;
  }
  return position;
}

Tensor Kernel::take_operand(size_t position) {
  const StructInfo type = operands_[position]->sinfo;
  if (type->value) return size(type->value);

  const Name own_name = param_name(operands_[position], params_.size());
  taken_operands_.push_back(position);
  if (type->kind == StructKind::Prim) {
    params_.push_back({scalar_var(own_name, type->dtype)});
    return params_.back().var;
  }
  const Buffer buffer =
      make_buffer({.name = own_name, .dtype = type->dtype, .shape = sizes(*type->dims)});
  params_.push_back(buffer_param(buffer));
  return Tensor(buffer);
}

Tensor Kernel::input(size_t index) { return take_operand(flat_position(index)); }

Tensor Kernel::folded_input(size_t index) {
  const Scalar literal = known_scalar(arg(index));
  return literal ? Tensor(literal) : input(index);
}

std::vector<Tensor> Kernel::inputs(size_t index) {
  std::vector<Tensor> fields;
  const size_t first = flat_position(index);
  while (fields.size() < arg(index)->sinfo->fields.size())
    fields.push_back(take_operand(first + fields.size()));
  return fields;
}

Scalar Kernel::size(Scalar callers_size) {
  for_each_node(callers_size, [&](Scalar node) {
    if (!is_var(node) || own_vars_.contains(node)) return;
    callers_vars_.push_back(node);
    own_vars_[node] = scalar_var(node->name, node->dtype);
  });
  return substitute(callers_size, own_vars_);
}

Scalars Kernel::sizes(Scalars callers_sizes) {
  return rewrite_each(callers_sizes, [&](Scalar callers_size) { return size(callers_size); });
}

Stage& Kernel::add_stage(Name stage, const Axes& axes, const Values& terms) {
  Stage& added =
      stages_.emplace_back(Stage{.name = stage, .spatial = axes, .position = index_of(axes)});
  for (const Scalar term : terms) {
    for_each_node(term, [&](Scalar node) {
      if (node->kind == ScalarKind::Load) added.inputs.push_back(node->buffer);
    });
    added.values.push_back(analyzer.simplify(term));
  }
  return added;
}

Tensor Kernel::map(Name stage, const Axes& axes, FunctionRef<Scalar(const Index&)> element) {
  const Scalar value = element(index_of(axes));
  const Buffer buffer = buffer_over(stage, value->dtype, axes);
  add_stage(stage, axes, {value}).outputs = {buffer};
  return Tensor(buffer);
}

Tensor Kernel::scatter(const BufferNode& target, const Axes& axes, const Index& position,
                       Scalar value) {
  Stage& stage = add_stage(target.name, axes, {value});
  stage.outputs = {make_buffer(target)};
  stage.position = position;
  return Tensor(stage.outputs[0]);
}

Tensor Kernel::reduce(Name stage, Reducer reducer, const Axes& axes, const Axes& reduced,
                      FunctionRef<Scalar(const Index&, const Index&)> term) {
  const Scalar value = term(index_of(axes), index_of(reduced));
  const auto combine = [&](const Values& totals, const Values& terms) {
    return Values{accumulate(reducer, totals[0], terms[0])};
  };
  return reduce_together(stage, axes, reduced, {identity_of(reducer, value->dtype)}, {value},
                         combine)[0];
}

std::vector<Tensor> Kernel::reduce_together(
    Name stage, const Axes& axes, const Axes& reduced, const Values& initial_values,
    const Values& terms, FunctionRef<Values(const Values&, const Values&)> combine) {
  // A reduction sets its initial value in its first step, and here there is none.
  const auto is_empty = [](const Axis& axis) { return is_int(axis.extent, 0); };
  const bool has_no_step = std::ranges::any_of(reduced, is_empty) && has_elements(call->sinfo) &&
                           std::ranges::none_of(axes, is_empty);
  Stage& added = add_stage(stage, axes, has_no_step ? initial_values : terms);
  std::vector<Tensor> results;
  Values totals;
  for (const Scalar term : terms) {
    const Name own_name = terms.size() == 1 ? stage : Name(cat(stage, "_v", results.size()));
    added.outputs.push_back(buffer_over(own_name, term->dtype, axes));
    totals.push_back(results.emplace_back(added.outputs.back())[added.position]);
  }
  if (has_no_step) {
    tvm_differs("never writes the result of a reduction over no elements");
    return results;
  }
  added.reduced = reduced;
  added.initial_values = initial_values;
  added.values = combine(totals, added.values);
  return results;
}

Tensor Kernel::annotate(Tensor tensor, Name key, const Attr& value) {
  for (Stage& stage : stages_) {
    if (contains(stage.outputs, tensor.buffer()))
      stage.annotations = stage.annotations.with(key, value);
  }
  return tensor;
}

void Kernel::keep_inferred_dtypes() {
  const List<StructInfo> types =
      call->sinfo->is_tuple() ? call->sinfo->fields : List<StructInfo>{call->sinfo};
  for (size_t n = 0; n < outputs_.size(); ++n) {
    const Tensor computed(outputs_[n]);
    const DType dtype = types[n]->dtype;
    if (dtype.is_void() || computed.dtype() == dtype) continue;
    // Where the formula is not TVM's, neither need its dtype be.
    if (tvm_faults.empty())
      tvm_differs("gives ", computed.dtype(), " where the call's type says ", dtype);
    outputs_[n] = map("T_cast", axes_over(computed.shape()), [&](const Index& i) {
                    return cast(computed[i], dtype);
                  }).buffer();
  }
}

StructInfo Kernel::result_for_caller() const {
  ScalarMap callers;
  for (const Scalar var : callers_vars_) callers[own_vars_.at(var)] = var;
  Name vdevice;
  for (const size_t position : taken_operands_) {
    if (vdevice.empty()) vdevice = operands_[position]->sinfo->vdevice;
  }
  const auto results = map_each(outputs_, [&](Buffer output) {
    const auto shape =
        rewrite_each(output->shape, [&](Scalar size) { return substitute(size, callers); });
    return tensor_sinfo(shape, output->dtype, vdevice);
  });
  return results.size() == 1 ? results[0] : tuple_sinfo(results);
}

Formulas Kernel::formulas() const {
  Formulas all{stages_, outputs_};
  for (size_t i = 0; i < params_.size(); ++i)
    all.operands.emplace_back(taken_operands_[i], params_[i].buffer);
  for (const Scalar var : callers_vars_) all.callers_sizes[own_vars_.at(var)] = var;
  return all;
}

LoweredKernel Kernel::finish(Origins origins) const {
  Schedule needed(stages_);
  for (const Buffer output : outputs_) needed.require(output);
  const std::unordered_set<Buffer> outputs(outputs_.begin(), outputs_.end());

  NameSupply block_names("_");
  std::vector<Stmt> nests;
  std::vector<Buffer> intermediates;
  for (const Stage* stage : needed.order) {
    nests.push_back(loop_nest(*stage, block_names.fresh(stage->name), origins));
    for (const Buffer buffer : stage->outputs) {
      if (!outputs.contains(buffer)) intermediates.push_back(buffer);
    }
  }

  std::vector<KernelParam> params = params_;
  for (const Buffer output : outputs_) params.push_back(buffer_param(output));
  std::vector<Scalar> passed_sizes;
  for (const Scalar var : callers_vars_) {
    const Scalar own = own_vars_.at(var);
    const auto gives_it = [&](const KernelParam& param) {
      return param.buffer && contains(param.buffer->shape, own);
    };
    if (std::ranges::any_of(params, gives_it)) continue;
    params.push_back({own});
    passed_sizes.push_back(var);
  }

  const Stmt body = infer_regions(root_block(sequence(nests), intermediates));
  return {make_prim_func(params, body, {{"tirx.noalias", true}}), taken_operands_, passed_sizes,
          result_for_caller()};
}

}  // namespace relax
