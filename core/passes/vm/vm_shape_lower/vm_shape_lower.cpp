// Makes symbolic sizes real: numbers in an array, which the running function reads and writes.
//
//   def main(x: R.Tensor(("n",))):         shape_heap = alloc_shape_heap(2)
//                                          check_tensor_info(x, ndim=1)
//                                   =>     match_shape(x, store n in slot 0)
//                                          cls.shape_func(shape_heap)     # H[1] = H[0] * 4
//       ... R.shape([n * 4]) ...           gv = make_shape(load slot 1)
//
// Types were promises until now. Each parameter, match_cast and result gets the calls that check
// its promise. The first shape that has a variable stores it, and later ones compare with it.

#include "core/builder/rewriter.h"
#include "core/builder/subtyping.h"
#include "core/ir/spelling.h"
#include "core/ops/registry.h"
#include "core/passes/memory/allocation.h"
#include "core/passes/vm/builtins.h"
#include "core/passes/vm/vm.h"
#include "core/passes/vm/vm_shape_lower/shape_heap.h"
#include "core/script/script.h"

namespace relax::passes {
namespace {

// The runtime takes each size as two integers: one of these codes, then a literal or a slot.
enum MatchCode : uint8_t { CompareWithLiteral, StoreInSlot, Skip, CompareWithSlot };
enum MakeCode : uint8_t { UseLiteral, LoadSlot };

// How much of a type is checked.
enum class Rigour : uint8_t {
  Unproved,  // What the value's own type does not show.
  All,       // A caller may pass anything.
  Weights,   // The same, but tensors of fixed shape are trusted.
};

class ShapeLowerer : public Rewriter {
 public:
  ShapeLowerer(const Module& module, bool explains_errors)
      : Rewriter(module), explains_errors_(explains_errors) {}

  Module run() {
    const std::vector<Global> globals = module().functions();
    for (const auto& [name, definition] : globals) {
      const auto* function = definition->as<Function>();
      if (!function) continue;
      origins = function->origins;
      const Name own_name = name;
      update_function(name, located(origins.first(), [&] { return lower(own_name, function); }));
    }
    return finish();
  }

 private:
  // Sizes that a value is to be matched with.
  struct Match {
    Expr value;
    Scalars sizes;
    Expr explanation;
  };

  const Function* lower(Name name, const Function* function) {
    heap_.emplace(function);
    const StructInfo result_type = function->result_sinfo();
    const Seq* body = build_body(function->params, [&] {
      emit_heap();
      check_params(name, function);
      const Expr result = to_leaf(Rewriter::rewrite_scope(function->body));
      check(result, result_type, Rigour::Unproved,
            explain(cat("fn=", name, ", loc=return, annotation="), result_type));
      emit_matches();
      return result;
    });
    return make_function(function->params, body, result_type, function->is_pure(), function->attrs,
                         function->origins);
  }

  void emit_heap() {
    const Expr size = int_value(static_cast<int64_t>(heap_->size()));
    heap_var_ =
        emit(heap_->size() == 0 ? call_op(op_named("null_value"), {})
                                : call_builtin_with_machine("alloc_shape_heap", {size},
                                                            tensor_sinfo_of_rank(1, dtypes::int64)),
             "shape_heap");
  }

  void check_params(Name name, const Function* function) {
    const Attr* inputs = function->attrs.find("num_input");
    for (size_t i = 0; i < function->params.size(); ++i) {
      const Var* param = function->params[i];
      const bool is_weight = inputs && std::cmp_greater_equal(i, inputs->to_int());
      check(param, param->sinfo, is_weight ? Rigour::Weights : Rigour::All,
            explain(cat("fn=", name, ", loc=param[", i, "], param=", param->name, ", annotation="),
                    param->sinfo));
    }
    emit_matches();
  }

  const Function* rewrite_function(const Function* local) override {
    if (local->attrs.has("Composite"))
      fail("this region is for a back end, not for the virtual machine; run RunCodegen first");
    fail("the virtual machine has no local functions; run LambdaLift first");
  }

  Expr rewrite_scope(const Seq* branch) override {
    const auto scope = heap_->scope();
    return Rewriter::rewrite_scope(branch);
  }

  void rewrite_binding(const Binding& binding) override {
    if (binding.cast) {
      check(rewrite(binding.value), binding.cast, Rigour::Unproved,
            explain("match_cast, struct_info=", binding.cast));
      emit_matches();
    }
    Rewriter::rewrite_binding(binding);
  }

  Expr rewrite(Expr expr) override {
    if (const auto* shape = expr->as<ShapeExpr>(); shape && !as_ints(shape->dims)) {
      std::vector<Expr> args{heap_var_, int_value(shape->sinfo->ndim)};
      for (const Scalar size : shape->dims) add_recipe(args, size);
      return normalize(call_builtin("make_shape", args, shape_sinfo_of_rank(shape->sinfo->ndim)));
    }
    if (const auto* prim = expr->as<PrimValue>();
        prim && !as_int(prim->value) && prim->value->kind != ScalarKind::Float) {
      std::vector<Expr> args{heap_var_};
      add_recipe(args, prim->value);
      return normalize(call_builtin("make_prim_value", args, prim->sinfo));
    }
    const Expr rewritten = Rewriter::rewrite(expr);
    const auto* call = rewritten == expr ? nullptr : rewritten->as<Call>();
    const auto* external = call && call->callee ? call->callee->as<ExternFunc>() : nullptr;
    if (!external || external->symbol != view_function || !call->sinfo->is_tensor() ||
        call->args.size() < 2 || call->args[1]->sinfo->dims) {
      return rewritten;
    }
    // A view's sizes were those of its operand, which is now a run-time value.
    const StructInfo type = call->sinfo;
    return normalize(
        call_view(call->args, tensor_sinfo_of_rank(type->ndim, type->dtype, type->vdevice)));
  }

  void add_recipe(std::vector<Expr>& args, Scalar size) const {
    if (const auto literal = as_int(size)) return add_pair(args, UseLiteral, *literal);
    const size_t slot = heap_->slot_of(size);
    if (!heap_->is_filled(slot)) fail_on_unknown(size);
    add_pair(args, LoadSlot, static_cast<int64_t>(slot));
  }

  static void add_pair(std::vector<Expr>& args, int64_t code, int64_t operand) {
    args.insert(args.end(), {int_value(code), int_value(operand)});
  }

  [[noreturn]] static void fail_on_unknown(Scalar size) {
    if (size->dtype != dtypes::int64)
      fail("the shape heap holds only int64, but ", size, " is ", size->dtype,
           "; run ComputePrimValue first");
    fail("nothing gives the size ", size, " a value by this point");
  }

  Expr explain(std::string_view place, StructInfo type) const {
    if (!explains_errors_) return string_value("");
    // TVM prints the type apart from its module, where a device has no number.
    type = rewrite_types(type, [](StructInfo part) {
      const std::string_view device = part->vdevice;
      if (device.empty()) return part;
      const size_t colon = device.find(':');
      StructInfoNode node = *part;
      node.vdevice =
          cat(device.substr(0, colon), ":-1", device.substr(device.find(':', colon + 1)));
      return make_sinfo(node);
    });
    return string_value(cat("ErrorContext(", place, script::print_type(type), ") "));
  }

  void emit_effect(std::string_view builtin, Exprs args) {
    emit(call_builtin(builtin, args, tuple_sinfo({})), "_");
  }

  // Emits the checks of kind, rank and dtype, and queues those of sizes. `value` need not be a
  // leaf: it gets a binding only if something looks at it.
  void check(Expr value, StructInfo type, Rigour rigour, Expr explanation) {
    const auto needs = [&](StructInfo outline) {
      return rigour != Rigour::Unproved || !is_subtype(value->sinfo, outline);
    };
    if (!needs(type)) return;
    const Expr rank = int_value(type->ndim);
    switch (type->kind) {
      case StructKind::Object: return;
      case StructKind::Tuple: return check_tuple(value, type, rigour, explanation);
      case StructKind::Func:
        if (rigour != Rigour::Unproved || value->sinfo->kind != StructKind::Func)
          emit_effect("check_func_info", {value, explanation});
        return;
      case StructKind::Prim:
        if (needs(prim_sinfo(type->dtype)))
          emit_effect("check_prim_value_info", {value, dtype_value(type->dtype), explanation});
        if (type->value) matches_.push_back({value, {type->value}, explanation});
        return;
      case StructKind::Shape:
        if (needs(shape_sinfo_of_rank(type->ndim)))
          emit_effect("check_shape_info", {value, rank, explanation});
        break;
      case StructKind::Tensor:
        if (type->shape_var) {
          fail("checking a tensor against the shape in ", type->shape_var->name,
               " is not supported, in TVM either; name its sizes with R.match_cast");
        }
        if (rigour == Rigour::Weights && type->dims && as_ints(*type->dims)) return;
        if (needs(tensor_sinfo_of_rank(type->ndim, type->dtype)))
          emit_effect("check_tensor_info", {value, rank, dtype_value(type->dtype), explanation});
        break;
    }
    if (type->dims) matches_.push_back({value, *type->dims, explanation});
  }

  void check_tuple(Expr value, StructInfo type, Rigour rigour, Expr explanation) {
    const StructInfo known = value->sinfo;
    if (known->is_tuple() && known->fields.size() != type->fields.size())
      fail("a value of type ", known, " can never be ", type);
    if (rigour != Rigour::Unproved || !known->is_tuple())
      emit_effect("check_tuple_info", {value, int_value(std::ssize(type->fields)), explanation});
    for (size_t i = 0; i < type->fields.size(); ++i)
      check(field_of(value, i), type->fields[i], rigour, explanation);
  }

  static Expr field_of(Expr value, size_t index) {
    if (const auto* tuple = value->as<Tuple>()) return tuple->fields[index];
    if (value->sinfo->is_tuple()) return make(TupleItem{value->sinfo->fields[index], value, index});
    Call read = *call_builtin("tuple_getitem", {value, int_value(static_cast<int64_t>(index))},
                              object_sinfo());
    read.sinfo = object_sinfo();
    return make(read);
  }

  // A size such as `n + 1` can be compared only once `n` is stored and a kernel has added 1, so
  // such a match is made twice.
  void emit_matches() {
    std::vector<Match> unfinished;
    for (const Match& match : std::exchange(matches_, {})) {
      if (emit_match(match)) unfinished.push_back(match);
    }
    if (const PrimFunc* kernel = heap_->take_kernel())
      emit(call_function(add_function(kernel, "shape_func"), {heap_var_}), "_");
    for (const Match& match : unfinished) {
      if (const Scalar skipped = emit_match(match)) fail_on_unknown(skipped);
    }
  }

  // Gives a size that it had to skip, or null.
  Scalar emit_match(const Match& match) {
    const bool is_scalar = match.value->sinfo->kind == StructKind::Prim;
    std::vector<Expr> args{match.value, heap_var_};
    if (!is_scalar) args.push_back(int_value(std::ssize(match.sizes)));
    std::vector<Scalar> skipped;
    for (const Scalar size : match.sizes) {
      if (const auto literal = as_int(size)) {
        add_pair(args, CompareWithLiteral, *literal);
      } else if (const size_t slot = heap_->slot_of(size); heap_->is_filled(slot)) {
        add_pair(args, CompareWithSlot, static_cast<int64_t>(slot));
      } else if (is_var(size)) {
        add_pair(args, StoreInSlot, static_cast<int64_t>(slot));
        heap_->fill(slot);
      } else {
        add_pair(args, Skip, 0);
        skipped.push_back(size);
      }
    }
    args.push_back(match.explanation);
    if (skipped.size() < match.sizes.size())
      emit_effect(is_scalar ? "match_prim_value" : "match_shape", args);
    return skipped.empty() ? Scalar() : skipped[0];
  }

  bool explains_errors_;
  std::optional<ShapeHeap> heap_;
  const Var* heap_var_ = nullptr;
  std::vector<Match> matches_;
};

}  // namespace

Module vm_shape_lower(const Module& module, bool explains_errors) {
  return ShapeLowerer(module, explains_errors).run();
}

}  // namespace relax::passes
