#include "core/ops/shapes.h"
#include "core/passes/algebra/combine_parallel_matmul/stages.h"

namespace relax::passes::algebra {
namespace {

// For each variable, the positions of the operators' calls that take it.
using Users = std::unordered_map<Expr, std::vector<size_t>>;

bool is_activation(const Op* op) {
  return op->name == "nn.relu" || op->name == "nn.gelu" || op->name == "nn.gelu_tanh" ||
         op->name == "nn.silu";
}

// Whether two tensors can be joined along their last axis.
bool are_alike(StructInfo a, StructInfo b) {
  if (!a->is_tensor() || !b->is_tensor() || !a->dims || !b->dims || a->ndim != b->ndim ||
      a->ndim == 0 || a->dtype != b->dtype)
    return false;
  return ops::proves_equal(Analyzer(), a->dims->slice(0, a->ndim - 1),
                           b->dims->slice(0, b->ndim - 1));
}

class FanExtender {
 public:
  FanExtender(List<Binding> bindings, const Users& users) : bindings_(bindings), users_(users) {}

  void take_in_biases(Fan& fan) const {
    std::unordered_set<Expr> products;
    for (const Branch& branch : fan.branches) products.insert(bindings_[branch.result].var);
    std::vector<Branch> longer = fan.branches;
    for (Branch& branch : longer) {
      const auto sums = users_of(branch, [](const Op* op) { return op->name == "add"; });
      if (sums.size() != 1) return;
      const Exprs terms = call_at(sums[0])->args;
      branch.adds_to_bias = terms[0] != bindings_[branch.result].var;
      branch.bias = terms[branch.adds_to_bias ? 0 : 1];
      if (products.contains(branch.bias) || !are_alike(branch.bias->sinfo, longer[0].bias->sinfo) ||
          branch.weight()->sinfo->ndim < 2 || !branch.weight()->sinfo->dims ||
          !Analyzer().proves_equal(branch.bias->sinfo->dims->back(), branch.width()))
        return;
      extend(branch, sums[0]);
    }
    fan.branches = longer;
  }

  void take_in_activation(Fan& fan) const {
    const Op* shared = nullptr;
    std::vector<Branch> longer = fan.branches;
    for (Branch& branch : longer) {
      const auto uses = users_of(branch, is_activation);
      if (uses.empty() || (shared && shared != call_at(uses[0])->op)) return;
      shared = call_at(uses[0])->op;
      extend(branch, uses[0]);
    }
    fan = {fan.input, longer, shared};
  }

 private:
  const Call* call_at(size_t position) const { return bindings_[position].value->as<Call>(); }

  std::vector<size_t> users_of(const Branch& branch, bool (*is_wanted)(const Op*)) const {
    const auto found = users_.find(bindings_[branch.result].var);
    if (found == users_.end()) return {};
    std::vector<size_t> wanted = found->second;
    std::erase_if(wanted, [&](size_t position) { return !is_wanted(call_at(position)->op); });
    return wanted;
  }

  void extend(Branch& branch, size_t position) const {
    branch.result = position;
    branch.members.push_back(position);
    branch.origins = merge(branch.origins, bindings_[position].origins);
  }

  List<Binding> bindings_;
  const Users& users_;
};

// What keeps all of a fan apart in TVM; empty for nothing.
std::string_view obstacle(const Fan& fan) {
  std::unordered_set<Expr> seen{fan.input};
  for (const Branch& branch : fan.branches) {
    if (!branch.weight()->sinfo->dims) return "the shape of a weight is not known";
    if (branch.adds_to_bias) return "a bias is the first operand of its R.add; make it the second";
    for (const Expr part : {branch.weight(), branch.bias}) {
      if (part && !part->as<Var>())
        return "a weight or a bias is a constant written in place; bind it to a variable";
      if (part && !seen.insert(part).second) return "one tensor plays two parts in them";
    }
  }
  return {};
}

}  // namespace

std::vector<Fan> find_fans(const BindingBlock& block) {
  std::vector<Fan> fans;
  std::unordered_map<Expr, size_t> fan_of;
  Users users;
  for (size_t i = 0; i < block.bindings.size(); ++i) {
    const Binding& binding = block.bindings[i];
    const auto* call = binding.value->as<Call>();
    if (!call || !call->op || binding.cast) continue;
    for (const Expr arg : call->args) users[arg].push_back(i);
    if (call->op->name != "matmul" || !call->args[0]->as<Var>()) continue;
    const auto [found, is_new] = fan_of.try_emplace(call->args[0], fans.size());
    if (is_new) fans.push_back({call->args[0], {}});
    fans[found->second].branches.push_back({call, i, binding.origins, {i}});
  }
  std::erase_if(fans, [](const Fan& fan) { return fan.branches.size() < 2; });
  const FanExtender extender(block.bindings, users);
  for (Fan& fan : fans) {
    extender.take_in_biases(fan);
    extender.take_in_activation(fan);
  }
  return fans;
}

std::vector<Fan> joinable_parts(const Fan& fan, Refusals& decline) {
  if (const std::string_view reason = obstacle(fan); !reason.empty()) {
    decline(fan.branches[0].origins, reason);
    return {};
  }
  std::map<int, std::vector<Branch>> by_rank;
  for (const Branch& branch : fan.branches) by_rank[branch.weight()->sinfo->ndim].push_back(branch);

  std::vector<Fan> parts;
  for (const auto& [rank, branches] : by_rank) {
    const Branch first = branches[0];
    const auto fits = [&](const Branch& branch) {
      return are_alike(branch.weight()->sinfo, first.weight()->sinfo) &&
             branch.product->sinfo->dtype == first.product->sinfo->dtype;
    };
    if (rank < 2) {
      decline(first.origins, "a vector has no columns to join along");
    } else if (branches.size() < 2 || !std::ranges::all_of(branches, fits)) {
      const auto is_alike = [&](const Branch& branch) {
        return are_alike(branch.weight()->sinfo, first.weight()->sinfo);
      };
      if (branches.size() > 1 && std::ranges::all_of(branches, is_alike))
        decline.unlike_tvm(first.origins, "the products have different dtypes");
      decline(first.origins, "the weights differ in rank, batch or dtype");
    } else {
      // R.split takes literal positions, so only the last piece can have a symbolic width.
      std::vector<Branch> joined;
      std::vector<Branch> symbolic;
      for (const Branch& branch : branches)
        (as_int(branch.width()) ? joined : symbolic).push_back(branch);
      if (!symbolic.empty()) joined.push_back(symbolic[0]);
      if (symbolic.size() > 1)
        decline(symbolic[1].origins, "only one of the weights may have a symbolic width");
      if (joined.size() > 1) parts.push_back({fan.input, joined, fan.activation});
    }
  }
  return parts;
}

}  // namespace relax::passes::algebra
