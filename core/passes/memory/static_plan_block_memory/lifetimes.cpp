#include "core/ir/walk.h"
#include "core/ops/memory.h"
#include "core/passes/memory/static_plan_block_memory/stages.h"
#include "core/support/sorting.h"

namespace relax::passes {
namespace {

using Kind = Lifetimes::Event::Kind;
using memory::Piece;

// How a piece of memory is used, under one name or under all of them.
struct Uses {
  bool is_confined() const { return escape.empty() && first_block == last_block; }

  void add(const Uses& other) {
    last = std::max(last, other.last);
    first_block = std::min(first_block, other.first_block);
    last_block = std::max(last_block, other.last_block);
    if (escape.empty()) escape = other.escape;
  }

  size_t last = 0;  // In a count of events and uses.
  size_t first_block = SIZE_MAX;
  size_t last_block = 0;
  std::string_view escape{};
};

class Tracker {
 public:
  Tracker(const Function* function, ModuleMemory& module, bool sees_hidden_uses)
      : module_(module.module()),
        trace_(memory::trace(function, module)),
        all_uses_(trace_.lives.size()),
        plain_uses_(trace_.lives.size()),
        is_hidden_(trace_.lives.size()),
        sees_hidden_uses_(sees_hidden_uses) {
    follow_scope(function->body, Kind::EnterFunction);
  }

  Lifetimes finish() {
    for (size_t i = trace_.links.size(); i-- > 0;) {
      const auto [piece, source] = trace_.links[i];
      all_uses_[source].add(all_uses_[piece]);
      if (!is_hidden_[piece]) plain_uses_[source].add(plain_uses_[piece]);
    }
    std::vector<TimedEvent> releases;
    for (size_t i = 0; i < found_.tensors.size(); ++i) {
      Lifetimes::Tensor& tensor = found_.tensors[i];
      const Piece piece = trace_.place_of(tensor.binding->var).piece;
      const Uses& plain = plain_uses_[piece];
      if (!plain.is_confined())
        tensor.escape = plain.escape.empty() ? "it is used in another block" : plain.escape;
      const Uses& uses = sees_hidden_uses_ ? all_uses_[piece] : plain;
      if (uses.is_confined()) releases.push_back({uses.last, {Kind::Release, i}});
    }
    sort_by(releases, [](const TimedEvent& release) {
      return std::pair(release.time, release.event.tensor);
    });
    auto release = releases.begin();
    for (const auto& [time, event] : timed_) {
      for (; release != releases.end() && release->time < time; ++release)
        found_.events.push_back(release->event);
      found_.events.push_back(event);
    }
    return std::move(found_);
  }

 private:
  void follow_scope(const Seq* seq, Kind entry) {
    note(entry);
    for (const BindingBlock& block : seq->blocks) {
      const ScopedValue current(block_, ++blocks_seen_);
      // What a dataflow block defines is not visible after it either.
      if (block.is_dataflow) note(Kind::EnterScope);
      for (const Binding& binding : block.bindings) follow(binding);
      if (block.is_dataflow) note(Kind::Leave);
    }
    use(seq->result,
        entry == Kind::EnterFunction ? "it is returned" : "it is the result of its branch");
    note(Kind::Leave);
  }

  void follow(const Binding& binding) {
    const Expr value = binding.value;
    if (const auto* call = value->as<Call>()) {
      follow_call(call, binding);
    } else if (const auto* function = value->as<Function>()) {
      follow_scope(function->body, Kind::EnterFunction);
    } else if (const auto* branch = value->as<If>()) {
      use(branch->condition, "it is the condition of an `if`");
      follow_scope(branch->then_branch, Kind::EnterScope);
      follow_scope(branch->else_branch, Kind::EnterScope);
    }
    note_if_hidden(binding);
  }

  // TVM follows a tensor neither through a match_cast nor through an external function.
  void note_if_hidden(const Binding& binding) {
    const auto* call = binding.value->as<Call>();
    const bool is_external =
        call && call->callee && call->callee->as<ExternFunc>() && !call->sinfo->is_void();
    const Expr source = call && ops::is_view(call->op) ? call->args[0] : binding.value;
    if (!is_external && !binding.cast && !hidden_vars_.contains(source)) return;
    found_.has_hidden_uses = true;
    hidden_vars_.insert(binding.var);
    if (call)
      for_each_piece(trace_.place_of(binding.var), [&](Piece piece) { is_hidden_[piece] = true; });
  }

  void follow_call(const Call* call, const Binding& binding) {
    if (call->op == &ops::alloc_tensor) {
      note(Kind::Allocate, found_.tensors.size());
      found_.tensors.push_back({&binding});
      return use(binding.var, {});
    }
    if (ops::is_view(call->op)) return;
    const std::string_view escape =
        only_borrows(call) ? "" : "it goes to a call that is no kernel's, which may keep it";
    for (const Expr arg : call->args) use(arg, escape);
  }

  // A kernel or an external function is taken to be done with its arguments when it returns, but
  // for the one that it may give back.
  bool only_borrows(const Call* call) const {
    if (call->op) return call->op == &ops::call_tir_dyn;
    const auto* global = call->callee->as<GlobalVar>();
    return call->callee->as<ExternFunc>() || (global && module_.find_as<PrimFunc>(global->name));
  }

  // With an `escape`, no one knows how long it is used for.
  void use(Expr value, std::string_view escape) {
    if (const auto* tuple = value->as<Tuple>()) {
      for (const Expr field : tuple->fields) use(field, escape);
      return;
    }
    for_each_piece(trace_.place_of(value), [&](Piece piece) {
      const Uses here{++now_, block_, block_, escape};
      all_uses_[piece].add(here);
      if (!hidden_vars_.contains(value)) plain_uses_[piece].add(here);
    });
  }

  void note(Kind kind, size_t tensor = 0) { timed_.push_back({++now_, {kind, tensor}}); }

  struct TimedEvent {
    size_t time;
    Lifetimes::Event event;
  };

  const Module& module_;
  const memory::Trace trace_;
  // These three go by piece. The plain uses are those that TVM sees.
  std::vector<Uses> all_uses_;
  std::vector<Uses> plain_uses_;
  std::vector<bool> is_hidden_;
  bool sees_hidden_uses_;
  HashSet<Expr> hidden_vars_;
  std::vector<TimedEvent> timed_;
  Lifetimes found_;
  size_t now_ = 0;
  size_t block_ = 0;
  size_t blocks_seen_ = 0;
};

}  // namespace

Lifetimes find_lifetimes(const Function* function, ModuleMemory& module, bool sees_hidden_uses) {
  return Tracker(function, module, sees_hidden_uses).finish();
}

}  // namespace relax::passes
