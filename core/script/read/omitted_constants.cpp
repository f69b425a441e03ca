#include "core/script/read/omitted_constants.h"

#include <unordered_map>

#include "core/analysis/operand_types.h"
#include "core/builder/op.h"
#include "core/builder/subtyping.h"
#include "core/ir/omitted_values.h"
#include "core/ir/spelling.h"
#include "core/ir/structural_key.h"
#include "core/ops/calls.h"
#include "core/support/limits.h"

namespace relax::script {
namespace {

constexpr size_t most_listed = 12;

// As a bias or a scale has it: along the axis of `result` that the latest `weight` has made.
StructInfo one_for_each_feature(StructInfo result, StructInfo weight, DType dtype) {
  if (!result->dims || result->ndim == 0) return tensor_sinfo({int_imm(1)}, dtype);
  const Scalars sizes = *result->dims;
  const auto is_feature = [&](Scalar size) {
    return weight && !is_int(size, 1) &&
           std::ranges::any_of(*weight->dims, [&](Scalar other) { return same(size, other); });
  };
  const Scalar* axis = std::find_if(sizes.begin() + 1, sizes.end(), is_feature);
  if (axis >= sizes.end() - 1)
    return tensor_sinfo({as_int(sizes.back()) ? sizes.back() : int_imm(1)}, dtype);
  std::vector<Scalar> shape(sizes.size(), int_imm(1));
  shape[axis - sizes.begin()] = *axis;
  return tensor_sinfo(shape, dtype);
}

std::string first_few(const std::vector<std::string>& items, std::string_view separator) {
  const size_t shown = std::min(items.size(), most_listed);
  return cat(join(std::span(items).first(shown), separator),
             shown < items.size() ? cat(" and ", items.size() - shown, " more") : "");
}

class Solver {
 public:
  Solver(const NumberedConstants& constants, const std::vector<WrittenValue>& written)
      : written_(written) {
    for (const auto& [number, constant] : constants) {
      positions_[constant] = findings_.size();
      numbers_.push_back(number);
      findings_.push_back({constant->sinfo});
    }
    for (const WrittenValue& use : written) {
      place_ = use.range;
      hand_down(use.value, use.type);
      if (!is_typed_call(use)) continue;
      for (const Expr constant : constants_in(use.value->as<Call>()->args))
        finding_of(constant).calls.push_back(&use);
    }
  }

  NumberedConstants solve(std::vector<Diagnostic>& notes) {
    for (const WrittenValue& use : written_) {
      if (is_typed_call(use)) solve_call(use);
    }
    // Where no call calls for any size, there is nothing to base a guess on.
    const auto has_own_shape = [](const Finding& finding) {
      return finding.type->dims && !finding.may_be_one_element;
    };
    if (std::ranges::none_of(findings_, has_own_shape)) {
      for (Finding& finding : findings_)
        finding.type = tensor_sinfo_of_rank(unknown_rank, finding.type->dtype);
    }
    note_guesses(notes);
    note_failures(notes);
    NumberedConstants solved;
    for (size_t i = 0; i < findings_.size(); ++i)
      solved[numbers_[i]] = omitted_constant(findings_[i].type);
    return solved;
  }

 private:
  struct Finding {
    StructInfo type;
    bool is_guess = false;
    bool may_be_one_element = false;
    std::optional<SourceRange> first_use{};
    std::vector<const WrittenValue*> calls{};
  };

  Finding& finding_of(Expr constant) { return findings_[*positions_.find(constant)]; }

  static bool is_typed_call(const WrittenValue& use) {
    const auto* call = use.value->as<Call>();
    return use.type && call && call->op &&
           std::ranges::all_of(call->args, [](Expr arg) { return arg->sinfo != nullptr; });
  }

  std::vector<Expr> constants_in(Exprs operands) const {
    std::vector<Expr> found;
    for (const Expr operand : operands) {
      if (positions_.contains(operand)) found.push_back(operand);
      if (const auto* tuple = operand->as<Tuple>())
        std::ranges::copy(constants_in(tuple->fields), std::back_inserter(found));
    }
    return found;
  }

  std::vector<Expr> open_constants_of(const WrittenValue& use) {
    std::vector<Expr> open;
    HashSet<Expr> seen;
    for (const Expr constant : constants_in(use.value->as<Call>()->args)) {
      if (!finding_of(constant).type->dims && seen.insert(constant)) open.push_back(constant);
    }
    return open;
  }

  // An annotation or a callee's signature says the type outright.
  void hand_down(Expr value, StructInfo expected) {
    if (positions_.contains(value)) return take(finding_of(value), expected);
    if (const auto* tuple = value->as<Tuple>())
      return hand_down_each(tuple->fields, expected ? expected->fields : List<StructInfo>());
    if (const auto* item = value->as<TupleItem>()) return hand_down(item->tuple, nullptr);
    const auto* call = value->as<Call>();
    if (!call) return;
    if (call->callee) return pass_to(call->callee, call->args, {});
    if (!ops::as_kernel_call(call) || !call->args[1]->as<Tuple>())
      return hand_down_each(call->args, {});
    pass_to(call->args[0], call->args[1]->as<Tuple>()->fields, ops::kernel_outputs_of(call));
  }

  void hand_down_each(Exprs values, List<StructInfo> expected) {
    for (size_t i = 0; i < values.size(); ++i)
      hand_down(values[i], i < expected.size() ? expected[i] : nullptr);
  }

  // The other arguments say what the symbolic sizes of the signature are.
  void pass_to(Expr callee, Exprs args, List<StructInfo> outputs) {
    const List<StructInfo> params = callee->sinfo ? callee->sinfo->fields : List<StructInfo>();
    ScalarMap sizes;
    for (size_t i = 0; i < std::min(params.size(), args.size() + outputs.size()); ++i) {
      const StructInfo given = i < args.size() ? args[i]->sinfo : outputs[i - args.size()];
      if (given) match_sizes(params[i], given, sizes);
    }
    hand_down_each(args, rewrite_each(params, [&](StructInfo param) {
                     return rewrite_sizes(param, [&](Scalar size) {
                       return Analyzer().simplify(substitute(size, sizes));
                     });
                   }));
  }

  void take(Finding& finding, StructInfo expected) {
    finding.first_use = finding.first_use.value_or(place_);
    if (!expected || !expected->is_tensor() || (finding.type->dims && !finding.is_guess)) return;
    if (!expected->dims) {
      if (!finding.type->dims) finding.type = tensor_sinfo_of_rank(expected->ndim, expected->dtype);
      return;
    }
    ScalarMap ones;
    for_each_size_var(expected, [&](Scalar var) { ones[var] = int_imm(1); });
    const auto shape = map_each(
        *expected->dims, [&](Scalar size) { return Analyzer().simplify(substitute(size, ones)); });
    finding.type = tensor_sinfo(shape, expected->dtype);
    finding.is_guess = !ones.empty();
  }

  // Each operand as one of the `stand_ins_`, in the order of `open`, or else as a value of its type.
  Expr with_stand_ins(Expr operand, const std::vector<Expr>& open) {
    if (const auto* tuple = operand->as<Tuple>()) {
      return tuple_expr(
          rewrite_each(tuple->fields, [&](Expr field) { return with_stand_ins(field, open); }));
    }
    if (const auto found = std::ranges::find(open, operand); found != open.end())
      return stand_ins_[found - open.begin()];
    if (!operand->sinfo->is_tensor()) return operand;
    const StructInfo type =
        positions_.contains(operand) ? finding_of(operand).type : operand->sinfo;
    return values_by_type_
        .try_emplace(structural_key(call_function(stand_ins_[0], {}, {type})), make_var({}, type))
        .first->second;
  }

  // A model repeats its layers, so each question is asked in a form that its repeats share.
  void solve_call(const WrittenValue& use) {
    const std::vector<Expr> open = open_constants_of(use);
    if (open.empty() || open.size() > limits::solved_operands) return;
    while (stand_ins_.size() < open.size())
      stand_ins_.push_back(make_var({}, finding_of(open[0]).type));
    std::vector<TypedCall> calls;
    std::vector<std::string> keys;
    const auto ask_of = [&](const WrittenValue& other) {
      Call call = *other.value->as<Call>();
      call.args = rewrite_each(call.args, [&](Expr arg) { return with_stand_ins(arg, open); });
      std::string key = structural_key(call_op(*call.op, call.args, call.attrs, {other.type}));
      if (contains(keys, key)) return;
      keys.push_back(std::move(key));
      calls.push_back({make(call), other.type});
    };
    ask_of(use);
    for (const Expr constant : open) {
      for (const WrittenValue* other : std::exchange(finding_of(constant).calls, {})) {
        const auto is_asked = [&](Expr operand) { return contains(open, operand); };
        if (other != &use && calls.size() < limits::solved_operands &&
            std::ranges::all_of(open_constants_of(*other), is_asked))
          ask_of(*other);
      }
    }
    const std::vector<Expr> unknown(stand_ins_.begin(), stand_ins_.begin() + std::ssize(open));
    const auto [entry, is_new] = answers_.try_emplace(join(keys));
    if (is_new) entry->second = answer(unknown, calls);
    const std::vector<Finding>& found = entry->second;
    for (size_t i = 0; i < found.size(); ++i) {
      Finding& finding = finding_of(open[i]);
      const auto first_use = finding.first_use;
      finding = found[i];
      finding.first_use = first_use;
    }
    if (!found.empty() && !found[0].may_be_one_element && found[0].type->dtype.is_float())
      latest_weight_ = found[0].type;
  }

  // Empty where no types are found.
  std::vector<Finding> answer(const std::vector<Expr>& unknown,
                              const std::vector<TypedCall>& calls) {
    const int64_t allowed = std::min(inferences_left_, limits::inferences_per_call);
    int64_t left = allowed;
    auto found = allowed > 0 ? solve_operand_types(unknown, calls, left) : std::nullopt;
    inferences_left_ -= allowed - left;
    if (!found) return {};
    const auto single = map_each(
        found->types, [](StructInfo type) { return tensor_sinfo({int_imm(1)}, type->dtype); });
    const bool is_broadcast = !found->are_certain && operand_types_fit(unknown, single, calls);
    const auto usual = map_each(found->types, [&](StructInfo type) {
      return one_for_each_feature(calls[0].result, latest_weight_, type->dtype);
    });
    return map_each(
        is_broadcast && operand_types_fit(unknown, usual, calls) ? usual : found->types,
        [&](StructInfo type) { return Finding{type, !found->are_certain, is_broadcast}; });
  }

  void note_guesses(std::vector<Diagnostic>& notes) const {
    std::vector<std::string> types;
    std::unordered_map<std::string, std::vector<std::string>> numbers;
    std::optional<SourceRange> first;
    for (const Finding& finding : findings_) {
      if (!finding.is_guess || !finding.type->dims) continue;
      first = first ? first : finding.first_use;
      const std::string type = cat(*finding.type->dims, " ", finding.type->dtype);
      if (!numbers.contains(type)) types.push_back(type);
      numbers[type].push_back(cat(numbers_[&finding - findings_.data()]));
    }
    if (!first) return;
    const auto lists = map_each(types, [&](const std::string& type) {
      return cat(type, numbers[type].size() == 1 ? " for constant " : " for constants ",
                 first_few(numbers[type], ", "));
    });
    notes.emplace_back(
        Severity::Note, first,
        cat("the metadata is omitted, and several types fit some constants, so "
            "these were taken: ",
            first_few(lists, "; "),
            ". For the real ones, print the module with mod.script(show_meta=True)"));
  }

  void note_failures(std::vector<Diagnostic>& notes) const {
    const auto failure = std::ranges::find_if(
        findings_, [](const Finding& finding) { return finding.first_use && !finding.type->dims; });
    if (failure == findings_.end()) return;
    notes.emplace_back(
        Severity::Note, failure->first_use,
        "the metadata is omitted, so the shape of this constant is not known and passes can do "
        "less here; print the module from TVM with mod.script(show_meta=True)");
  }

  const std::vector<WrittenValue>& written_;
  HashMap<Expr, size_t> positions_;  // In the next two.
  std::vector<size_t> numbers_;
  std::vector<Finding> findings_;
  SourceRange place_;
  std::vector<Expr> stand_ins_;
  std::unordered_map<std::string, Expr> values_by_type_;
  std::unordered_map<std::string, std::vector<Finding>> answers_;
  int64_t inferences_left_ = limits::inferences_per_module;
  StructInfo latest_weight_ = nullptr;
};

}  // namespace

NumberedConstants with_solved_types(const NumberedConstants& constants,
                                    const std::vector<WrittenValue>& written,
                                    std::vector<Diagnostic>& notes) {
  return Solver(constants, written).solve(notes);
}

}  // namespace relax::script
