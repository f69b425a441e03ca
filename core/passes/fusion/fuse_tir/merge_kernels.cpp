// Walks the function as if running it, with a buffer in place of each tensor. A kernel call adds
// that kernel's loops to the new body; tuples and aliases only pass buffers on, and leave no trace.
#include "core/passes/fusion/fuse_tir/merge_kernels.h"

#include <unordered_map>
#include <unordered_set>

#include "core/analysis/aliasing/outside_calls.h"
#include "core/builder/substitution.h"
#include "core/builder/subtyping.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/passes/cleaning/signatures.h"
#include "core/passes/fusion/fuse_tir/inline_kernel.h"
#include "core/support/scoped_map.h"

namespace relax::fusion {
namespace {

Attrs axis_separators_of(Buffer buffer) {
  const Attr* separators = buffer->options.find("axis_separators");
  return separators ? Attrs{{"axis_separators", *separators}} : Attrs();
}

bool have_same_layout(Buffer a, Buffer b) {
  const auto separators = [](Buffer buffer) {
    const Attr* attr = buffer->options.find("axis_separators");
    return attr ? attr->to_ints() : std::vector<int64_t>();
  };
  return a->scope == b->scope && separators(a) == separators(b);
}

bool calls_int64_kernel(const Module& module, const Function* function) {
  bool found = false;
  for_each_binding(function, [&](const Binding& binding) {
    const Call* call = ops::as_kernel_call(binding.value);
    const auto* kernel = call ? ops::kernel_of(call, module) : nullptr;
    for (const KernelParam& param : kernel ? kernel->params : List<KernelParam>()) {
      const Scalars shape = param.buffer ? param.buffer->shape : Scalars();
      found = found || (!shape.empty() && shape[0]->dtype == dtypes::int64);
    }
  });
  return found;
}

class KernelMerger {
 public:
  explicit KernelMerger(const Module& module) : module_(module) {}

  MergedKernel run(const Function* function) {
    has_int64_kernel_ = calls_int64_kernel(module_, function);
    for (const Var* param : function->params) values_[param] = spread_param(param, merged_.params);
    for (const BindingBlock& block : function->body->blocks) {
      for (const Binding& binding : block.bindings) {
        located(binding.origins, [&] { values_[binding.var] = evaluate(binding); });
      }
    }
    merged_.result = value_of(function->body->result);
    find_outputs(merged_.result);
    // A kernel needs an output, also where all that it does is to overwrite an input.
    for (const Var* param : merged_.params) {
      if (merged_.outputs.empty()) find_outputs(param);
    }
    if (!merged_.outputs.empty()) merged_.kernel = assemble();
    return merged_;
  }

 private:
  Expr value_of(Expr leaf) const {
    if (const auto* tuple = leaf->as<Tuple>()) {
      return tuple_expr(map_each(tuple->fields, [&](Expr field) { return value_of(field); }));
    }
    if (leaf->as<Constant>()) {
      unsupported("a constant in a Primitive function is not supported; make it a parameter");
    }
    return value_or(values_, leaf, leaf);
  }

  Expr evaluate(const Binding& binding) {
    const Expr value = binding.value;
    if (value->is_leaf()) {
      if (binding.cast) match_sizes(binding.cast, value_of(value)->sinfo, cast_sizes_);
      return value_of(value);
    }
    if (const auto* item = value->as<TupleItem>()) {
      if (const auto* tuple = value_of(item->tuple)->as<Tuple>()) return tuple->fields[item->index];
    }
    if (const Call* call = ops::as_kernel_call(value)) return inline_call(call, binding.origins);
    const auto* call = value->as<Call>();
    if (call && call->op && (call->op->lower || call->op->expand)) {
      fail("only kernels can be merged, and R.", call->op->name,
           " has none yet; run LegalizeOps first");
    }
    fail(
        "only R.call_tir, R.call_tir_inplace and tuples can be merged; move this out of the "
        "Primitive function");
  }

  Scalars shape_of(Expr value) const {
    if (!value->sinfo->dims) {
      fail("a merged kernel needs the shape of all that it is given, but one value is ",
           value->sinfo, "; give it a shape with R.match_cast before the call");
    }
    return rewrite_each(*value->sinfo->dims,
                        [&](Scalar size) { return substitute(size, cast_sizes_); });
  }

  // Gives the call's result.
  Expr inline_call(const Call* call, Origins origins) {
    const Name name = ops::kernel_name_of(call);
    const auto* kernel = module_.find_as<PrimFunc>(name);
    if (!kernel) fail("cannot merge ", name, ", which is not a T.prim_func that this pass can see");
    if (!kernel->body->as<Block>()) {
      fail("only kernels made of blocks can be merged; put the body of ", name, " in a T.sblock");
    }

    std::vector<Expr> arguments =
        map_each(ops::kernel_inputs_of(call), [&](Expr input) { return value_of(input); });
    const size_t input_count = arguments.size();
    for (const size_t input : access_.written(*memory::as_outside_call(call, module_)))
      written_.insert(arguments[input]);
    const Expr result = add_results(call, arguments);
    const size_t result_end = arguments.size();
    if (call->args.size() > 2) {
      for (const Scalar size : shape_of(call->args[2])) arguments.push_back(prim_value(size));
    }
    if (arguments.size() != kernel->params.size()) {
      fail(name, " takes ", counted(kernel->params.size(), "argument"), ", but this call has ",
           arguments.size(), ", counting its outputs and tir_vars");
    }

    KernelInliner inliner(kernel, origins, block_names_);
    for (size_t i = 0; i < arguments.size(); ++i)
      bind_sizes(inliner, kernel->params[i], arguments[i]);
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Buffer declared = kernel->params[i].buffer;
      if (declared && (i < input_count || i >= result_end)) {
        inliner.bind_buffer(declared, input_buffer(arguments[i], declared));
      }
    }
    // The kernel's own buffers are allocated, and take their names, before its results.
    for (const Buffer own : kernel->body->as<Block>()->allocations)
      buffer_names_.emplace(own->name);
    std::vector<Buffer> results;
    for (size_t i = input_count; i < result_end; ++i) {
      const Buffer declared = kernel->params[i].buffer;
      results.push_back(result_buffer(declared, result_name(declared), shape_of(arguments[i]),
                                      !has_int64_kernel_));
      inliner.bind_buffer(declared, results.back());
      buffers_[arguments[i]] = results.back();
      written_.insert(arguments[i]);
    }
    const Block* root = inliner.inlined_root();
    allocations_.insert(allocations_.end(), root->allocations.begin(), root->allocations.end());
    allocations_.insert(allocations_.end(), results.begin(), results.end());
    bodies_.push_back(root->body);
    return result;
  }

  // Appends to `arguments` a new value for each output that is not written in place.
  Expr add_results(const Call* call, std::vector<Expr>& arguments) {
    std::vector<Expr> results;
    for (const StructInfo type : ops::kernel_outputs_of(call)) {
      if (const std::optional<size_t> input = ops::input_under(call, results.size())) {
        written_.insert(results.emplace_back(arguments[*input]));
      } else {
        results.push_back(
            arguments.emplace_back(make_var("result", substitute(type, cast_sizes_))));
      }
    }
    return call->sinfo->is_tuple() ? tuple_expr(results) : results[0];
  }

  void bind_sizes(KernelInliner& inliner, const KernelParam& param, Expr argument) {
    const StructInfo given = argument->sinfo;
    if (param.buffer && given->is_tensor() &&
        shape_of(argument).size() == param.buffer->shape.size()) {
      inliner.bind_shape(param.buffer->shape, shape_of(argument));
    } else if (!param.buffer && given->kind == StructKind::Prim && given->value) {
      inliner.bind_size(param.var, substitute(given->value, cast_sizes_));
    } else if (const auto* var = argument->as<Var>();
               var && !param.buffer && is_passed_as_scalar(var)) {
      inliner.bind_size(param.var, scalar_for(var));
    } else {
      unsupported("passing ", given, " as the kernel's parameter ",
                  param.buffer ? param.buffer->name : param.var->name, " is not supported");
    }
  }

  static bool is_passed_as_scalar(const Var* param) {
    const StructInfo sinfo = param->sinfo;
    return sinfo->kind == StructKind::Object || (sinfo->kind == StructKind::Prim && !sinfo->value);
  }

  Scalar scalar_for(const Var* param) {
    Scalar& scalar = scalars_[param];
    const bool is_number = param->sinfo->kind == StructKind::Prim;
    if (!scalar) scalar = scalar_var(param->name, is_number ? param->sinfo->dtype : dtypes::handle);
    return scalar;
  }

  // A parameter's buffer is laid out as the first kernel that uses it expects; `declared` is null
  // where none does.
  Buffer input_buffer(Expr tensor, Buffer declared) {
    Buffer& buffer = buffers_[tensor];
    if (!buffer) {
      BufferNode node{tensor->as<Var>()->name, tensor->sinfo->dtype, shape_of(tensor)};
      if (declared) {
        node.dtype = node.dtype.is_void() ? declared->dtype : node.dtype;
        node.scope = declared->scope;
        node.options = axis_separators_of(declared);
      }
      buffer = make_buffer(node);
    }
    if (declared && !have_same_layout(buffer, declared)) {
      fail("a merged kernel has one buffer for each tensor, but ", buffer->name,
           " is used here as ", declared->name,
           ", which has another scope or other axis_separators; make the kernels agree");
    }
    return buffer;
  }

  // TVM's names: x_intermediate, x_intermediate_1, x_intermediate_1_2.
  Name result_name(Buffer declared) {
    const std::string stem = cat(declared->name, "_intermediate");
    auto& [name, count] = latest_names_.try_emplace(stem, stem, 0).first->second;
    while (!buffer_names_.insert(name).second) name += cat("_", ++count);
    return name;
  }

  void find_outputs(Expr result) {
    if (const auto* tuple = result->as<Tuple>()) {
      for (const Expr field : tuple->fields) find_outputs(field);
    } else if (!result->as<Var>()) {
      unsupported("a Primitive function that returns ", result->sinfo, " is not supported");
    } else if (written_.erase(result) > 0) {
      merged_.outputs.push_back(result->as<Var>());
    }
  }

  const PrimFunc* assemble() {
    std::vector<KernelParam> params;
    std::unordered_set<Buffer> from_caller;
    const auto add_buffer = [&](const std::string& handle, Buffer buffer) {
      if (from_caller.insert(buffer).second)
        params.push_back({scalar_var(handle, dtypes::handle), buffer});
    };
    for (const Var* param : merged_.params) {
      if (param->sinfo->is_tensor()) {
        add_buffer(cat("p_", param->name), input_buffer(param, nullptr));
        merged_.inputs.push_back(param);
      } else if (is_passed_as_scalar(param)) {
        params.push_back({scalar_for(param)});
        merged_.inputs.push_back(param);
      } else {
        for (const Scalar size : definable_size_vars(param->sinfo)) {
          if (!contains(merged_.sizes, size)) merged_.sizes.push_back(size);
        }
      }
    }
    for (size_t i = 0; i < merged_.outputs.size(); ++i)
      add_buffer(cat("p_output", i), buffers_[merged_.outputs[i]]);
    for (const Scalar size : merged_.sizes) params.push_back({size});

    std::erase_if(allocations_, [&](Buffer buffer) { return from_caller.contains(buffer); });
    return make_prim_func(params, root_block(sequence(bodies_), allocations_),
                          {{"tirx.noalias", true}});
  }

  const Module& module_;
  MergedKernel merged_;
  memory::OperandAccess access_;
  bool has_int64_kernel_ = false;  // Then all buffers count in int64.

  std::unordered_map<Expr, Expr> values_;
  ScalarMap cast_sizes_;  // What a match_cast has defined, in terms of the parameters.
  std::unordered_map<Expr, Buffer> buffers_;
  std::unordered_map<const Var*, Scalar> scalars_;
  std::unordered_set<Expr> written_;

  std::vector<Stmt> bodies_;
  std::vector<Buffer> allocations_;
  BlockNames block_names_;
  std::unordered_set<std::string> buffer_names_;
  std::unordered_map<std::string, std::pair<std::string, int>> latest_names_;
};

}  // namespace

MergedKernel merge_kernels(const Module& module, const Function* function) {
  return located(function->origins, [&] { return KernelMerger(module).run(function); });
}

}  // namespace relax::fusion
