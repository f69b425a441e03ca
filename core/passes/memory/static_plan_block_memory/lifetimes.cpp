#include "core/ops/memory.h"
#include "core/passes/memory/static_plan_block_memory/stages.h"
#include "core/support/scoped_map.h"

namespace relax::passes {
namespace {

using Kind = Lifetimes::Event::Kind;

// The allocated tensors that a value refers to: one, or those of its fields, or none.
struct Contents {
  std::optional<size_t> tensor{};
  List<Contents> fields{};
};

void for_each_tensor(const Contents& contents, FunctionRef<void(size_t)> visit) {
  if (contents.tensor) visit(*contents.tensor);
  for (const Contents& field : contents.fields) for_each_tensor(field, visit);
}

class Tracker {
 public:
  explicit Tracker(const Module& module) : module_(module) {}

  void follow_scope(const Seq* seq, Kind entry) {
    note(entry);
    for (const BindingBlock& block : seq->blocks) {
      const ScopedValue current(block_, ++blocks_seen_);
      // What a dataflow block defines is not visible after it either.
      if (block.is_dataflow) note(Kind::EnterScope);
      for (const Binding& binding : block.bindings) {
        const Contents contents = follow(binding);
        if (contents.tensor || !contents.fields.empty()) contents_[binding.var] = contents;
      }
      if (block.is_dataflow) note(Kind::Leave);
    }
    let_escape(seq->result,
               entry == Kind::EnterFunction ? "it is returned" : "it is the result of its branch");
    note(Kind::Leave);
  }

  Lifetimes found;

 private:
  Contents follow(const Binding& binding) {
    const Expr value = binding.value;
    if (const auto* call = value->as<Call>()) return follow_call(call, binding);
    if (const auto* function = value->as<Function>()) {
      follow_scope(function->body, Kind::EnterFunction);
    } else if (const auto* branch = value->as<If>()) {
      let_escape(branch->condition, "it is the condition of an `if`");
      follow_scope(branch->then_branch, Kind::EnterScope);
      follow_scope(branch->else_branch, Kind::EnterScope);
    }
    return contents_of(value);
  }

  Contents follow_call(const Call* call, const Binding& binding) {
    if (call->op == &ops::alloc_tensor) {
      note(Kind::Allocate, found.tensors.size());
      found.tensors.push_back({&binding, block_});
      return {found.tensors.size() - 1};
    }
    if (ops::is_view(call->op)) return contents_of(call->args[0]);
    const bool borrows = only_borrows(call);
    for (const Expr arg : call->args) {
      for_each_tensor(contents_of(arg), [&](size_t index) {
        Lifetimes::Tensor& tensor = found.tensors[index];
        if (tensor.block != block_) tensor.escape = "it is used in another block";
        if (!borrows) tensor.escape = "it goes to a call that is no kernel's, which may keep it";
        tensor.last_use = found.events.size();
        note(Kind::Use, index);
      });
    }
    return {};
  }

  // A kernel or an external function is taken to be done with its arguments when it returns.
  bool only_borrows(const Call* call) const {
    if (call->op) return call->op == &ops::call_tir_dyn;
    const auto* global = call->callee->as<GlobalVar>();
    return call->callee->as<ExternFunc>() || (global && module_.find_as<PrimFunc>(global->name));
  }

  Contents contents_of(Expr value) const {
    if (const auto* var = value->as<Var>()) return value_or(contents_, var);
    if (const auto* tuple = value->as<Tuple>())
      return {.fields = map_each(tuple->fields, [&](Expr field) { return contents_of(field); })};
    if (const auto* item = value->as<TupleItem>()) {
      const List<Contents> fields = contents_of(item->tuple).fields;
      if (item->index < fields.size()) return fields[item->index];
    }
    return {};
  }

  void let_escape(Expr value, std::string_view reason) {
    for_each_tensor(contents_of(value),
                    [&](size_t index) { found.tensors[index].escape = reason; });
  }
  void note(Kind kind, size_t tensor = 0) { found.events.push_back({kind, tensor}); }

  const Module& module_;
  std::unordered_map<const Var*, Contents> contents_;
  size_t block_ = 0;
  size_t blocks_seen_ = 0;
};

}  // namespace

Lifetimes find_lifetimes(const Module& module, const Function* function) {
  Tracker tracker(module);
  tracker.follow_scope(function->body, Kind::EnterFunction);
  return std::move(tracker.found);
}

}  // namespace relax::passes
