#include "core/interp/matching.h"

#include "core/analysis/scopes.h"
#include "core/ir/spelling.h"
#include "core/ir/walk.h"

namespace relax::interp {
namespace {

// Null unless `value` is what `type` describes: a tensor or a shape.
const Shape* sizes_in(const Value& value, StructInfo type) {
  if (type->is_tensor()) return value.as<Array>() ? &value.array().shape : nullptr;
  return type->kind == StructKind::Shape ? value.as<Shape>() : nullptr;
}

bool has_sizes(StructInfo type, const Shape& sizes, const Frame& frame, Budget& budget) {
  if (type->ndim != unknown_rank && std::cmp_not_equal(type->ndim, sizes.size())) return false;
  if (type->dims) return evaluate_shape(*type->dims, frame, budget) == sizes;
  const auto held = frame.variables.find(type->shape_var);
  return held == frame.variables.end() || held->second.shape() == sizes;
}

bool has_type(StructInfo type, const Value& value, const Frame& frame, Budget& budget) {
  spend(budget, 1);
  switch (type->kind) {
    case StructKind::Object: return true;
    case StructKind::Func: return value.as<SharedClosure>() != nullptr;
    case StructKind::Prim: {
      const auto* number = value.as<Number>();
      if (!number || number->dtype != type->dtype) return false;
      return !type->value ||
             same(make_scalar(evaluate_scalar(type->value, frame, budget)), make_scalar(*number));
    }
    case StructKind::Tuple:
      return value.as<Fields>() &&
             std::ranges::equal(type->fields, value.fields(),
                                [&](StructInfo field_type, const Value& field) {
                                  return has_type(field_type, field, frame, budget);
                                });
    default: break;
  }
  const Shape* sizes = sizes_in(value, type);
  if (!sizes || !has_sizes(type, *sizes, frame, budget)) return false;
  return !type->is_tensor() || type->dtype.is_void() || type->dtype == value.array().dtype;
}

}  // namespace

Number evaluate_scalar(Scalar scalar, const Frame& frame, Budget& budget) {
  ScalarMap values;
  for_each_node(scalar, [&](Scalar node) {
    if (!is_var(node)) return;
    const auto known = frame.sizes.find(node);
    if (known == frame.sizes.end()) fail("nothing gives the size ", node->name, " a value");
    values[node] = make_scalar(known->second);
  });
  const Scalar closed = substitute(scalar, values);
  if (closed->kind == ScalarKind::Int || closed->kind == ScalarKind::Float) return *closed;

  // As a kernel of one store, so that arithmetic is defined in one place.
  constexpr int64_t steps_to_compile = 2000;
  spend(budget, steps_to_compile);
  const Buffer result = make_buffer({.name = "size", .dtype = scalar->dtype});
  const PrimFunc* kernel = make_prim_func({{scalar_var("size", dtypes::handle), result}},
                                          make(Store{{}, result, {}, closed}));
  return *run_kernel(kernel, {{.tensor = {scalar->dtype}, .is_output = true}}, budget)[0].element(
      0);
}

Shape evaluate_shape(Scalars dims, const Frame& frame, Budget& budget) {
  return map_each(dims, [&](Scalar dim) { return evaluate_scalar(dim, frame, budget).int_value; });
}

void define_sizes(StructInfo type, const Value& value, Frame& frame) {
  if (type->is_tuple() && value.as<Fields>()) {
    for (size_t i = 0; i < std::min(type->fields.size(), value.fields().size()); ++i)
      define_sizes(type->fields[i], value.fields()[i], frame);
  }
  if (type->value && is_var(type->value) && value.as<Number>())
    frame.sizes.try_emplace(type->value, *value.as<Number>());
  const Shape* sizes = sizes_in(value, type);
  if (!sizes || !type->dims || type->dims->size() != sizes->size()) return;
  for (size_t axis = 0; axis < sizes->size(); ++axis) {
    if (const Scalar dim = (*type->dims)[axis]; is_var(dim))
      frame.sizes.try_emplace(dim, *int_imm((*sizes)[axis]));
  }
}

bool accepts(const Function* function, const std::vector<Value>& arguments, Budget& budget) {
  const StructInfo type = types_of(function->params);
  const Value value = tuple_of(arguments);
  Frame frame;
  define_sizes(type, value, frame);
  const auto is_defined = [&](Scalar size) { return frame.sizes.contains(size); };
  return std::ranges::all_of(size_vars_in(type), is_defined) &&
         has_type(type, value, frame, budget);
}

void check_type(StructInfo type, const Value& value, std::string_view subject, const Frame& frame,
                Budget& budget) {
  if (has_type(type, value, frame, budget)) return;
  std::vector<std::string> known;
  for (const Scalar var : size_vars_in(type)) {
    if (const auto size = frame.sizes.find(var); size != frame.sizes.end())
      known.push_back(cat(var, " = ", make_scalar(size->second)));
  }
  fail(subject, " must be ", type, known.empty() ? "" : " with ", join(known), ", but is ",
       value.type());
}

}  // namespace relax::interp
