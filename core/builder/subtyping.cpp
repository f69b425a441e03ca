#include "core/builder/subtyping.h"

#include "core/ir/spelling.h"
#include "core/support/scoped_map.h"

namespace relax {
namespace {

// For a property that either side may leave unknown.
template <typename T>
Fit fit_of_property(const T& expected, const T& actual, const T& unknown) {
  if (expected == unknown || expected == actual) return Fit::Always;
  return actual == unknown ? Fit::TooVague : Fit::Never;
}

Fit fit_of_size(Scalar expected, Scalar actual, const Analyzer& analyzer) {
  if (same(expected, actual)) return Fit::Always;
  if (as_int(expected) && as_int(actual)) {
    return as_int(expected) == as_int(actual) ? Fit::Always : Fit::Never;
  }
  return analyzer.proves_equal(expected, actual) ? Fit::Always : Fit::Unproved;
}

Fit fit_of_shape(StructInfo expected, StructInfo actual, const Analyzer& analyzer) {
  Fit result = fit_of_property(expected->ndim, actual->ndim, unknown_rank);
  if (result != Fit::Always || (!expected->dims && !expected->shape_var)) return result;
  if (!actual->dims && !actual->shape_var) return Fit::TooVague;
  if (!expected->dims || !actual->dims) {
    return expected->shape_var == actual->shape_var ? Fit::Always : Fit::Unproved;
  }
  for (size_t i = 0; i < expected->dims->size(); ++i) {
    result = std::min(result, fit_of_size((*expected->dims)[i], (*actual->dims)[i], analyzer));
  }
  return result;
}

Fit fit_of_fields(StructInfo expected, StructInfo actual, const Analyzer& analyzer) {
  if (expected->fields.size() != actual->fields.size()) return Fit::Never;
  Fit result = Fit::Always;
  for (size_t i = 0; i < expected->fields.size(); ++i) {
    result = std::min(result, fit(expected->fields[i], actual->fields[i], analyzer));
  }
  return result;
}

// `function`, with the symbolic sizes of its parameters named as in `model`.
StructInfo with_sizes_of(StructInfo model, StructInfo function) {
  ScalarMap sizes;
  match_sizes(tuple_sinfo(function->fields), tuple_sinfo(model->fields), sizes);
  std::erase_if(sizes, [](const auto& entry) { return !is_var(entry.second); });
  return rewrite_sizes(function, [&](Scalar size) { return substitute(size, sizes); });
}

Fit fit_of_function(StructInfo expected, StructInfo actual, const Analyzer& analyzer) {
  if (expected->is_pure && !actual->is_pure) return Fit::Never;
  if (expected->is_opaque) return fit(expected->result, actual->result, analyzer);
  if (actual->is_opaque) return Fit::TooVague;
  actual = with_sizes_of(expected, actual);
  return std::min({fit_of_fields(expected, actual, analyzer),
                   fit_of_fields(actual, expected, analyzer),
                   fit(expected->result, actual->result, analyzer)});
}

StructInfo common_function(StructInfo a, StructInfo b, const Analyzer& analyzer) {
  const bool is_pure = a->is_pure && b->is_pure;
  if (!a->is_opaque && !b->is_opaque) {
    b = with_sizes_of(a, b);
    if (same(tuple_sinfo(a->fields), tuple_sinfo(b->fields))) {
      return func_sinfo(a->fields, common_supertype(a->result, b->result, analyzer), is_pure);
    }
  }
  return opaque_func_sinfo(common_supertype(a->result, b->result, analyzer), is_pure);
}

// Null where a variable has no value.
Scalar with_values(Scalar size, FunctionRef<Scalar(Scalar)> value_of) {
  if (!size->has_vars) return size;
  if (is_var(size)) return value_of(size);
  const Scalars operands =
      rewrite_each(size->operands, [&](Scalar operand) { return with_values(operand, value_of); });
  return contains(operands, Scalar()) ? Scalar() : with_operands(size, operands);
}

ScalarMap sizes_given_by(List<StructInfo> params, List<StructInfo> args) {
  ScalarMap sizes;
  for (size_t i = 0; i < args.size(); ++i) match_sizes(params[i], args[i], sizes);
  return sizes;
}

}  // namespace

Fit fit(StructInfo expected, StructInfo actual, const Analyzer& analyzer) {
  if (expected == actual || expected->kind == StructKind::Object) return Fit::Always;
  if (expected->kind != actual->kind) {
    return actual->kind == StructKind::Object ? Fit::TooVague : Fit::Never;
  }
  switch (expected->kind) {
    case StructKind::Prim:
      if (expected->dtype != actual->dtype) return Fit::Never;
      if (!expected->value) return Fit::Always;
      return actual->value ? fit_of_size(expected->value, actual->value, analyzer) : Fit::TooVague;
    case StructKind::Tuple: return fit_of_fields(expected, actual, analyzer);
    case StructKind::Func: return fit_of_function(expected, actual, analyzer);
    default:
      return std::min({fit_of_property(expected->dtype, actual->dtype, dtypes::unknown),
                       fit_of_property(expected->vdevice, actual->vdevice, Name()),
                       fit_of_shape(expected, actual, analyzer)});
  }
}

StructInfo common_supertype(StructInfo a, StructInfo b, const Analyzer& analyzer) {
  if (same(a, b)) return a;
  if (a->kind != b->kind) return object_sinfo();
  if (a->kind == StructKind::Func) return common_function(a, b, analyzer);
  if (a->is_tuple()) {
    if (a->fields.size() != b->fields.size()) return object_sinfo();
    std::vector<StructInfo> fields;
    fields.reserve(a->fields.size());
    for (size_t i = 0; i < a->fields.size(); ++i) {
      fields.push_back(common_supertype(a->fields[i], b->fields[i], analyzer));
    }
    return tuple_sinfo(fields);
  }
  if (a->kind == StructKind::Prim) {
    if (a->dtype != b->dtype) return object_sinfo();
    return fit(a, b, analyzer) == Fit::Always ? a : prim_sinfo(a->dtype);
  }
  StructInfoNode common = *a;
  if (a->dtype != b->dtype) common.dtype = dtypes::unknown;
  if (a->vdevice != b->vdevice) common.vdevice = {};
  if (a->ndim != b->ndim) common.ndim = unknown_rank;
  if (fit_of_shape(a, b, analyzer) != Fit::Always) {
    common.dims.reset();
    common.shape_var = nullptr;
  }
  return make_sinfo(common);
}

StructInfo erase_undefined(StructInfo sinfo, FunctionRef<Scalar(Scalar)> value_of,
                           FunctionRef<bool(const Var*)> keeps) {
  if (sinfo->kind == StructKind::Func) return sinfo;  // Its sizes are its own.
  if (!sinfo->has_size_vars && !sinfo->has_shape_vars) return sinfo;
  const auto resolved = [&](Scalar size) {
    const Scalar result = with_values(size, value_of);
    return result && result != size ? Analyzer().simplify(result) : result;
  };
  StructInfoNode node = *sinfo;
  node.fields = rewrite_each(
      node.fields, [&](StructInfo field) { return erase_undefined(field, value_of, keeps); });
  if (node.value) node.value = resolved(node.value);
  if (node.shape_var && !keeps(node.shape_var)) node.shape_var = nullptr;
  if (node.dims) node.dims = rewrite_each(*node.dims, resolved);
  if (node.dims && contains(*node.dims, Scalar())) node.dims.reset();
  const bool is_unchanged = node.fields == sinfo->fields && node.value == sinfo->value &&
                            node.shape_var == sinfo->shape_var && node.dims == sinfo->dims;
  return is_unchanged ? sinfo : make_sinfo(node);
}

void match_sizes(StructInfo expected, StructInfo actual, ScalarMap& sizes) {
  if (!expected->has_size_vars) return;
  if (expected->kind != actual->kind || expected->kind == StructKind::Func) return;
  const auto match = [&](Scalar pattern, Scalar size) {
    if (pattern && size && is_var(pattern)) sizes.try_emplace(pattern, size);
  };
  match(expected->value, actual->value);
  if (expected->dims && actual->dims && expected->ndim == actual->ndim) {
    for (size_t i = 0; i < expected->dims->size(); ++i)
      match((*expected->dims)[i], (*actual->dims)[i]);
  }
  for (size_t i = 0; i < std::min(expected->fields.size(), actual->fields.size()); ++i) {
    match_sizes(expected->fields[i], actual->fields[i], sizes);
  }
}

bool plainly_may_fit(StructInfo expected, StructInfo actual) {
  if (!expected->is_tensor() || !actual->is_tensor() || expected->dtype != actual->dtype ||
      !expected->vdevice.empty() || !expected->dims || !actual->dims)
    return false;
  // Only two numbers can contradict each other.
  return std::ranges::equal(*expected->dims, *actual->dims, [](Scalar wanted, Scalar given) {
    return given->kind != ScalarKind::Int || is_int(wanted, given->int_value);
  });
}

void check_cast(StructInfo actual, StructInfo cast, const Analyzer& analyzer) {
  if (fit(cast, actual, analyzer) == Fit::Never)
    fail("R.match_cast can never succeed: a value of ", actual, " is not ", cast);
}

void check_arguments(std::string_view callee_name, StructInfo callee, List<StructInfo> args,
                     const Analyzer& analyzer) {
  if (callee->is_opaque) return;
  const List<StructInfo> params = callee->fields;
  if (params.size() != args.size()) {
    fail(callee_name, " takes ", counted(params.size(), "argument"), ", but is given ",
         args.size());
  }
  if (std::ranges::equal(params, args, plainly_may_fit)) return;
  const ScalarMap sizes = sizes_given_by(params, args);
  for (size_t i = 0; i < args.size(); ++i) {
    const StructInfo param =
        rewrite_sizes(params[i], [&](Scalar size) { return substitute(size, sizes); });
    if (fit(param, args[i], analyzer) == Fit::Never) {
      fail("argument ", i + 1, " of ", callee_name, " must be ", params[i], ", but is ", args[i]);
    }
  }
}

StructInfo call_result(std::string_view callee_name, StructInfo callee, List<StructInfo> args,
                       const Analyzer& analyzer) {
  check_arguments(callee_name, callee, args, analyzer);
  if (callee->is_opaque) return callee->result;
  const ScalarMap sizes =
      callee->result->has_size_vars ? sizes_given_by(callee->fields, args) : ScalarMap();
  return erase_undefined(
      callee->result, [&](Scalar var) { return value_or(sizes, var); },
      [](const Var*) { return false; });
}

}  // namespace relax
