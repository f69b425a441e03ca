// Makes one wide product of several that have the same left operand.
//
//   q = R.matmul(x, wq)              w = R.concat((wq, wk), axis=1)
//   k = R.matmul(x, wk)       =>     t = R.split(R.matmul(x, w), [64], axis=1)
//                                    q = t[0]
//                                    k = t[1]
//
// x is read once, and one kernel is launched. Where every product is followed by a bias or by the
// same activation, those are done once too, before the split.
#include "core/analysis/dependencies.h"
#include "core/analysis/uses.h"
#include "core/builder/rewriter.h"
#include "core/ir/module_walk.h"
#include "core/ir/walk.h"
#include "core/passes/algebra/combine_parallel_matmul/stages.h"
#include "core/passes/cleaning/cleaning.h"

namespace relax::passes {
namespace {

using namespace algebra;

// TVM takes fans of one kind at a time, the widest first, and counts names from `lv` for each kind.
using Kind = std::tuple<size_t, int, std::string_view>;

Kind kind_of(const Fan& fan) {
  const Expr bias = fan.branches[0].bias;
  return {fan.branches.size(), bias ? bias->sinfo->ndim : 0,
          fan.activation ? fan.activation->name : ""};
}

std::set<Kind, std::greater<>> kinds_in(const Function* function) {
  std::set<Kind, std::greater<>> kinds;
  for_each_block(function, [&](const BindingBlock& block) {
    for (const Fan& fan : find_fans(block)) kinds.insert(kind_of(fan));
  });
  return kinds;
}

// Combines the fans of one kind.
class Combiner : public Rewriter {
 public:
  Combiner(const Function* function, const Surroundings& surroundings, Kind wanted,
           const CombineCheck* check, Refusals& decline)
      : aliasing_(surroundings, function),
        wanted_(std::move(wanted)),
        check_(check),
        decline_(decline) {
    for_each_binding(function, [&](const Binding& binding) {
      values_[binding.var] = binding.value;
      const auto* call = binding.value->as<Call>();
      if (call && call->op && call->op->name == "matmul") ++product_counts_[call->args[0]];
    });
  }

  bool has_combined = false;

 private:
  void rewrite_block(const BindingBlock& block) override {
    std::vector<Fan> fans = choose_fans(block);
    if (fans.empty()) return Rewriter::rewrite_block(block);
    const std::vector<size_t> order = order_around(fans, block, *this, aliasing_, decline_);
    std::unordered_map<size_t, std::pair<size_t, size_t>> pieces;  // A fan, and a branch of it.
    for (size_t fan = 0; fan < fans.size(); ++fan) {
      for (size_t i = 0; i < fans[fan].branches.size(); ++i)
        pieces[fans[fan].branches[i].result] = {fan, i};
    }
    std::vector<Expr> splits(fans.size());
    for (const size_t position : order) {
      if (!pieces.contains(position)) {
        rewrite_located(block.bindings[position]);
        continue;
      }
      const auto [fan, piece] = pieces.at(position);
      if (!splits[fan]) splits[fan] = emit_combined(fans[fan]);
      Binding binding = block.bindings[position];
      binding.origins = fans[fan].branches[piece].origins;
      rebind(binding, tuple_item(splits[fan], piece));
    }
  }

  std::vector<Fan> choose_fans(const BindingBlock& block) {
    std::vector<Fan> chosen;
    for (const Fan& fan : find_fans(block)) {
      if (kind_of(fan) != wanted_) continue;
      if (fan.branches.size() < product_counts_.at(fan.input)) {
        decline_(fan.branches[0].origins, "they are not all in one block");
        continue;
      }
      for (const Fan& part : joinable_parts(fan, decline_)) {
        if (!reads_the_same_throughout(part, block)) {
          aliasing_.tvm_differs(
              part.branches[0].origins,
              "combines these products, although one of their tensors is overwritten between them");
        } else if (!check_ ||
                   check_->call({part.input, weights_of(part), biases_of(part), values_})) {
          chosen.push_back(part);
        } else {
          decline_(part.branches[0].origins, "the check turned them down");
        }
      }
    }
    return chosen;
  }

  // The joint product reads all its operands at one time, between the first member and the last.
  bool reads_the_same_throughout(const Fan& fan, const BindingBlock& block) {
    if (!aliasing_.has_writes()) return true;
    Positions members;
    for (const Branch& branch : fan.branches)
      members.insert(members.end(), branch.members.begin(), branch.members.end());
    const auto [first, last] = std::ranges::minmax(members);
    return std::ranges::all_of(members, [&, first = first, last = last](size_t member) {
      const Var* var = block.bindings[member].var;
      return aliasing_.are_operands_kept(var, block.bindings[first].var) &&
             aliasing_.are_operands_kept(var, block.bindings[last].var);
    });
  }

  static std::vector<Expr> weights_of(const Fan& fan) {
    return map_each(fan.branches, [](const Branch& branch) { return branch.weight(); });
  }
  static std::vector<Expr> biases_of(const Fan& fan) {
    if (!fan.branches[0].bias) return {};
    return map_each(fan.branches, [](const Branch& branch) { return branch.bias; });
  }
  static Expr side_by_side(Exprs tensors) {
    return op("concat", {tuple_expr(tensors)}, {{"axis", int64_t{tensors[0]->sinfo->ndim - 1}}});
  }

  Expr emit_combined(const Fan& fan) {
    has_combined = true;
    const ScopedValue all(origins, Origins());
    std::vector<int64_t> cuts;
    int64_t width = 0;
    for (const Branch& branch : fan.branches) {
      origins = merge(origins, branch.origins);
      if (&branch != &fan.branches.front()) cuts.push_back(width);
      if (__builtin_add_overflow(width, as_int(branch.width()).value_or(0), &width))
        fail_at(branch.origins.first(),
                "these weights side by side are wider than an int64 can count");
    }
    const DType dtype = fan.branches[0].product->sinfo->dtype;
    Expr wide = op("matmul", {fan.input, side_by_side(weights_of(fan))}, {{"out_dtype", dtype}});
    if (fan.branches[0].bias) wide = op("add", {wide, side_by_side(biases_of(fan))});
    if (fan.activation) wide = op(fan.activation->name, {wide});
    wide = to_leaf(rewrite(wide));
    const int64_t axis = std::max(wide->sinfo->ndim, 0) - 1;
    return emit(op("split", {wide}, {{"indices_or_sections", cuts}, {"axis", axis}}));
  }

  Aliasing aliasing_;
  Kind wanted_;
  const CombineCheck* check_;
  Refusals& decline_;
  std::unordered_map<const Var*, Expr> values_;
  std::unordered_map<Expr, size_t> product_counts_;  // By left operand.
};

}  // namespace

Module combine_parallel_matmul(const Module& module, PassContext& context,
                               const CombineCheck* check) {
  Refusals decline(context, "this product is not combined with the others of its left operand");
  return map_in_surroundings(
      module, context, [&](const Function* function, const Surroundings& around) {
        for (const Kind& kind : kinds_in(function)) {
          Combiner combiner(function, around, kind, check, decline);
          const Function* combined = combiner.rewrite_function(function);
          if (!combiner.has_combined) continue;
          function = eliminate_common_subexpr(canonicalize_bindings(combined, around), around);
          function = remove_unused_bindings(function, around);
        }
        return function;
      });
}

}  // namespace relax::passes
