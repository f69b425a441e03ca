// No operator is known here. An operand is given a dtype and a rank, with a variable for each size,
// and the operator's own inference says what follows:
//
//   conv2d((1, 3, 8, 8), (a, b, c, d))  is  (1, a, 9 - c, 9 - d),  and should be  (1, 16, 6, 6)
//
// A variable that shows in the result is solved for. One that does not, such as `b`, takes each size
// that the call mentions in turn, until inference has no objection. Some operators want proof that
// sizes agree, and so refuse variables; their operands are given whole shapes from the call.

#include "core/analysis/operand_types.h"

#include <algorithm>
#include <array>

#include "core/builder/op.h"
#include "core/builder/subtyping.h"
#include "core/ops/legalize_call.h"
#include "core/support/scoped_map.h"

namespace relax {
namespace {

// A tensor of rank 0 is seldom omitted, since TVM prints most of them in place.
constexpr std::array ranks{1, 2, 3, 4, 5, 6, 0};
constexpr int64_t largest_size = int64_t{1} << 31;
constexpr int64_t most_roots = 64;
constexpr int64_t inferences_per_lowering = 20;
// Stands for the caller's own symbolic sizes while an equation is solved.
constexpr int64_t sample_size = 5040;

Expr with_types(Expr operand, const std::vector<Expr>& unknown,
                const std::vector<StructInfo>& types) {
  if (const auto* tuple = operand->as<Tuple>()) {
    return tuple_expr(
        rewrite_each(tuple->fields, [&](Expr field) { return with_types(field, unknown, types); }));
  }
  const auto found = std::ranges::find(unknown, operand);
  return found == unknown.end() ? operand : make_var({}, types[found - unknown.begin()]);
}

const Call* with_types(const Call* call, const std::vector<Expr>& unknown,
                       const std::vector<StructInfo>& types) {
  return call_op(
      *call->op,
      rewrite_each(call->args, [&](Expr arg) { return with_types(arg, unknown, types); }),
      call->attrs, call->sinfo_args);
}

// Null where the operator refuses its operands.
StructInfo result_of(const Call* call) {
  try {
    return call->op->infer(CallSite(call, Analyzer()));
  } catch (const Diagnostic&) {
    return nullptr;
  }
}

// An operator may leave some of its checks to its kernel.
bool can_be_lowered(const Call* call) {
  Builder scratch;
  try {
    scratch.build_seq([&] {
      Legalizer(scratch).legalize(scratch.normalize(call)->as<Call>());
      return tuple_expr({});
    });
    return true;
  } catch (const Diagnostic&) {
    return false;
  }
}

template <typename T>
void add_once(std::vector<T>& items, const T& item) {
  if (!contains(items, item)) items.push_back(item);
}

void for_each_tensor_or_shape(StructInfo type, FunctionRef<void(StructInfo)> visit) {
  if (!type->is_tuple()) return visit(type);
  for (const StructInfo field : type->fields) for_each_tensor_or_shape(field, visit);
}

// The values from 1 up at which `function`, which only rises or only falls, is 0.
std::vector<int64_t> roots_of(FunctionRef<int64_t(int64_t)> function) {
  const int64_t start = function(1);
  const auto falls_short = [&](int64_t at) {
    const int64_t value = function(at);
    return start < 0 ? value < 0 : value > 0;
  };
  int64_t high = 1;
  while (high < largest_size && falls_short(high)) high *= 2;
  for (int64_t low = high / 2; high - low > 1;) {
    const int64_t middle = low + (high - low) / 2;
    (falls_short(middle) ? low : high) = middle;
  }
  std::vector<int64_t> roots;
  while (std::ssize(roots) < most_roots && function(high) == 0) roots.push_back(high++);
  // A long stride leaves a window's size open, and such windows mostly touch.
  if (roots.size() > 2 && std::ssize(roots) < most_roots) std::ranges::reverse(roots);
  return roots;
}

class Search {
 public:
  Search(const std::vector<Expr>& unknown, const std::vector<TypedCall>& calls, int64_t& inferences)
      : unknown_(unknown),
        calls_(calls),
        inferences_(inferences),
        types_(unknown.size(), tensor_sinfo_of_rank(unknown_rank, dtypes::unknown)) {
    gather_candidates();
    accepts_vague_operands_ = may_fit();
  }

  std::optional<OperandTypes> solve() {
    const int64_t kept = inferences_ / 2;
    inferences_ -= kept;
    choose_form(0);
    const bool is_certain = solutions_.size() == 1 && inferences_ > 0;
    inferences_ += kept;
    if (solutions_.empty() && unknown_.size() == 1) add_spliced_shapes();
    if (solutions_.empty()) choose_whole(0);
    if (solutions_.empty() && without_kernel_.empty()) return std::nullopt;
    return OperandTypes{solutions_.empty() ? without_kernel_ : solutions_[0], is_certain};
  }

 private:
  // The second solution only shows that the first is a guess.
  bool is_over() const { return solutions_.size() == 2 || inferences_ <= 0; }

  void gather_candidates() {
    std::vector<int64_t> divisors;
    std::vector<int64_t> counts;
    for (const auto& [call, result] : calls_) {
      for (const NamedAttr& attr : call->attrs) {
        if (const auto* number = attr.value.as<int64_t>(); number && *number > 1)
          divisors.push_back(*number);
      }
      for_each_tensor_or_shape(tuple_sinfo({result, tuple_sinfo(types_of(call->args))}),
                               [&](StructInfo type) {
                                 if (type->is_tensor() && !type->dtype.is_void())
                                   add_once(dtypes_, type->dtype);
                                 if (type->dims && as_ints(*type->dims))
                                   add_once(shapes_, *as_ints(*type->dims));
                                 double count = 1;
                                 for_each_size(type, [&](Scalar size) {
                                   count *= static_cast<double>(as_int(size).value_or(0));
                                   for_each_node(size, [&](Scalar part) {
                                     if (as_int(part).value_or(0) > 0)
                                       add_once(sizes_, part->int_value);
                                   });
                                 });
                                 if (count >= 1 && count < static_cast<double>(largest_size))
                                   counts.push_back(static_cast<int64_t>(count));
                               });
    }
    for (const int64_t size : std::vector(sizes_)) {
      for (const int64_t divisor : divisors) {
        if (size % divisor == 0) add_once(sizes_, size / divisor);
      }
    }
    std::ranges::sort(sizes_, std::greater());
    for (const int64_t count : counts) add_once(sizes_, count);
    for (const int rank : ranks) {
      add_once<int64_t>(sizes_, std::max(rank, 1));
      add_once(shapes_, std::vector<int64_t>(rank, 1));
    }
    for (const DType dtype : {dtypes::float32, dtypes::int64, dtypes::boolean, dtypes::int32,
                              DType{DType::Code::Int, 8}})
      add_once(dtypes_, dtype);
  }

  // The leading sizes of one shape and then the trailing ones of another, as indexing makes them.
  void add_spliced_shapes() {
    std::vector<std::vector<int64_t>> whole = shapes_;
    for (const int rank : ranks) whole.push_back({rank + 1});
    for (const std::vector<int64_t>& first : whole) {
      for (const std::vector<int64_t>& second : whole) {
        for (auto end = first.begin(); end != first.end(); ++end) {
          for (auto begin = second.begin(); begin != second.end(); ++begin) {
            if (std::ssize(shapes_) >= inferences_) return;
            std::vector shape(first.begin(), end + 1);
            shape.insert(shape.end(), begin, second.end());
            add_once(shapes_, shape);
          }
        }
      }
    }
  }

  bool may_fit() {
    results_.clear();
    return std::ranges::all_of(calls_, [&](const TypedCall& use) {
      --inferences_;
      const StructInfo result =
          results_.emplace_back(result_of(with_types(use.call, unknown_, types_)));
      return result && fit(use.result, result) != Fit::Never;
    });
  }

  // Without pruning there are too many forms to try, so a second solution is sought near the first.
  bool strays_from_solution(size_t last) const {
    size_t changes = 0;
    for (size_t i = 0; i <= last && !solutions_.empty(); ++i) {
      const StructInfo solved = solutions_[0][i];
      if (types_[i]->ndim != solved->ndim || types_[i]->dtype != solved->dtype) ++changes;
    }
    return changes > 1;
  }

  void choose_form(size_t operand) {
    if (operand == unknown_.size()) return choose_size(0, 0);
    const ScopedValue vague(types_[operand], types_[operand]);
    const bool can_ask = accepts_vague_operands_ || operand + 1 == unknown_.size();
    for (const DType dtype : dtypes_) {
      for (const int rank : ranks) {
        if (is_over()) return;
        std::vector<Scalar> sizes;
        while (std::ssize(sizes) < rank) sizes.push_back(scalar_var("size"));
        types_[operand] = tensor_sinfo(sizes, dtype);
        if (!accepts_vague_operands_ && strays_from_solution(operand)) continue;
        if (!can_ask || may_fit()) choose_form(operand + 1);
      }
    }
  }

  // `results_` are those of `types_` as they stand.
  void choose_size(size_t operand, size_t axis) {
    if (operand == unknown_.size()) return judge();
    std::vector<Scalar> sizes = types_[operand]->dims->to_vector();
    if (axis == sizes.size()) return choose_size(operand + 1, 0);
    std::vector<int64_t> candidates;
    for (size_t i = 0; i < calls_.size() && candidates.empty(); ++i)
      candidates = solve_for(sizes[axis], results_[i], calls_[i].result);
    const ScopedValue open(types_[operand], types_[operand]);
    for (const int64_t size : candidates.empty() ? sizes_ : candidates) {
      if (is_over()) return;
      sizes[axis] = int_imm(size);
      types_[operand] = tensor_sinfo(sizes, types_[operand]->dtype);
      if (may_fit()) choose_size(operand, axis + 1);
    }
  }

  void choose_whole(size_t operand) {
    if (operand == unknown_.size()) {
      if (may_fit()) judge();
      return;
    }
    for (const std::vector<int64_t>& shape : shapes_) {
      for (const DType dtype : dtypes_) {
        if (!solutions_.empty() || is_over()) return;
        types_[operand] =
            tensor_sinfo(map_each(shape, [](int64_t size) { return int_imm(size); }), dtype);
        choose_whole(operand + 1);
      }
    }
  }

  void judge() {
    for (size_t i = 0; i < calls_.size(); ++i) {
      if (!is_subtype(results_[i], calls_[i].result)) return;
    }
    if (without_kernel_.empty()) without_kernel_ = types_;
    const auto has_kernel = [&](const TypedCall& use) {
      inferences_ -= inferences_per_lowering;
      return can_be_lowered(with_types(use.call, unknown_, types_));
    };
    if (std::ranges::all_of(calls_, has_kernel)) solutions_.push_back(types_);
  }

  bool is_open(Scalar var) const {
    return std::ranges::any_of(types_, [&](StructInfo type) { return contains(*type->dims, var); });
  }

  // From the first size of `inferred` in which `var` is the only one still open.
  std::vector<int64_t> solve_for(Scalar var, StructInfo inferred, StructInfo wanted) const {
    for (size_t i = 0; i < std::min(inferred->fields.size(), wanted->fields.size()); ++i) {
      if (auto roots = solve_for(var, inferred->fields[i], wanted->fields[i]); !roots.empty())
        return roots;
    }
    for (int axis = 0; inferred->dims && wanted->dims && axis < wanted->ndim; ++axis) {
      const std::array sides{(*inferred->dims)[axis], (*wanted->dims)[axis]};
      ScalarMap values;
      for (const Scalar side : sides)
        for_each_var(side, [&](Scalar other) { values[other] = int_imm(sample_size); });
      const auto is_another = [&](Scalar node) { return node != var && is_open(node); };
      if (!values.contains(var) || any_node(sides[0], is_another)) continue;
      return roots_of([&](int64_t size) {
        values[var] = int_imm(size);
        const auto value_of = [&](Scalar side) {
          return as_int(Analyzer().simplify(substitute(side, values))).value_or(0);
        };
        const int64_t given = value_of(sides[0]);
        const int64_t needed = value_of(sides[1]);
        return int64_t{given > needed} - int64_t{given < needed};
      });
    }
    return {};
  }

  const std::vector<Expr>& unknown_;
  const std::vector<TypedCall>& calls_;
  int64_t& inferences_;
  std::vector<DType> dtypes_;
  std::vector<int64_t> sizes_;
  std::vector<std::vector<int64_t>> shapes_;
  // Otherwise a refusal says nothing until every operand has a rank.
  bool accepts_vague_operands_ = false;
  std::vector<StructInfo> types_;
  std::vector<StructInfo> results_;
  std::vector<std::vector<StructInfo>> solutions_;
  std::vector<StructInfo> without_kernel_;  // The first types that inference has accepted.
};

}  // namespace

bool operand_types_fit(const std::vector<Expr>& unknown, const std::vector<StructInfo>& types,
                       const std::vector<TypedCall>& calls) {
  return std::ranges::all_of(calls, [&](const TypedCall& use) {
    const Call* call = with_types(use.call, unknown, types);
    const StructInfo result = result_of(call);
    return result && is_subtype(result, use.result) && can_be_lowered(call);
  });
}

std::optional<OperandTypes> solve_operand_types(const std::vector<Expr>& unknown,
                                                const std::vector<TypedCall>& calls,
                                                int64_t& inferences) {
  return Search(unknown, calls, inferences).solve();
}

}  // namespace relax
