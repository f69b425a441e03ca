#include "core/script/read/value.h"

#include <array>

#include "core/arith/analyzer.h"
#include "core/ir/buffer_reference.h"
#include "core/ir/numbers.h"
#include "core/ir/scalable.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
#include "core/script/dialect.h"

namespace relax::script {
namespace {

// A slice as a value is a vector of the elements.
Scalar load_of(const Region& region) {
  return load(region.buffer, map_each(region.ranges, [](Range range) {
                return is_int(range.extent, 1)
                           ? range.min
                           : vector_of(ScalarKind::Ramp, {range.min, int_imm(1, range.min->dtype)},
                                       range.extent);
              }));
}

}  // namespace

Value Value::of(const Attr& attr) {
  if (const auto* items = attr.as<List<Attr>>()) return Items{map_each(*items, of), true};
  if (const auto* dtype = attr.as<DType>()) return Name(cat(*dtype));
  return std::visit(
      []<typename T>(const T& value) {
        if constexpr (std::is_constructible_v<Variant, T>) return Value(value);
        return Value();
      },
      attr.value());
}

std::string Value::describe() const {
  if (const auto* path = as<Path>()) return std::string(path->text);
  if (const auto* object = as_object<Object>()) return std::string(object->describe());
  if (const auto* expr = as<Expr>(); expr && (*expr)->sinfo)
    return cat("a value of ", (*expr)->sinfo);
  static constexpr std::array<const char*, std::variant_size_v<Variant>> kinds{
      "None",
      "a bool",
      "an integer",
      "a float",
      "a string",
      "a name",
      "a list or tuple",
      "a dictionary",
      "a lambda",
      "a scalar expression",
      "a buffer",
      "a slice of a buffer",
      "a Relax expression",
      "a type",
      "an index map",
      "a target",
      "the module",
      "an object"};
  return kinds[variant_.index()];
}

void Value::fail_expecting(std::string_view wanted) const {
  fail_at(range, "expected ", wanted, ", but this is ", describe());
}

bool Value::to_bool() const {
  if (!as<bool>() && !as<int64_t>()) fail_expecting("True or False");
  return to_int() != 0;
}

int64_t Value::to_int() const {
  if (const auto* number = as<int64_t>()) return *number;
  if (const auto* flag = as<bool>()) return *flag ? 1 : 0;
  if (const auto* scalar = as<Scalar>(); scalar && as_int(*scalar)) return (*scalar)->int_value;
  fail_expecting("an integer");
}

Name Value::to_string() const {
  if (const auto* text = as<Name>()) return *text;
  fail_expecting("a string");
}

DType Value::to_dtype() const {
  if (const auto* path = as<Path>(); path && path->text.starts_with("T.")) {
    if (const auto dtype = DType::parse(path->text.substr(2))) return *dtype;
  }
  if (!is_none() && !as<Name>()) fail_expecting("a dtype such as \"float32\"");
  return located(range, [&] { return to_attr().to_dtype(); });
}

Scalar Value::to_scalar(DType whole) const {
  if (const auto* scalar = as<Scalar>()) return *scalar;
  if (const auto* flag = as<bool>()) return bool_imm(*flag);
  if (const auto* number = as<int64_t>()) {
    return int_imm(*number, wrap_to(whole, *number) == *number ? whole : dtypes::int64);
  }
  if (const auto* number = as<double>()) return float_imm(*number);
  if (const auto* text = as<Name>()) return string_imm(*text);
  if (const auto* region = as<Region>()) return located(range, [&] { return load_of(*region); });
  if (const auto* expr = as<Expr>(); expr && (*expr)->sinfo && (*expr)->sinfo->value)
    return (*expr)->sinfo->value;
  fail_expecting("a number or a scalar expression");
}

Scalars Value::to_scalars(DType whole) const {
  return map_each(to_items(), [&](const Value& item) { return item.to_scalar(whole); });
}

Region Value::to_region() const {
  if (const auto* region = as<Region>()) return *region;
  const auto* element = as<Scalar>();
  if (!element || (*element)->kind != ScalarKind::Load)
    fail_expecting("a part of a buffer, such as A[i, 0:4]");
  return {(*element)->buffer, map_each((*element)->operands, [](Scalar index) {
            return Range{index, int_imm(1, index->dtype.element())};
          })};
}

Expr Value::to_expr() const {
  if (const auto* expr = as<Expr>()) return *expr;
  if (const auto* text = as<Name>()) return string_value(*text);
  if (const auto* number = as<double>()) return prim_value(float_imm(*number, dtypes::float64));
  if (is_number()) return prim_value(int_imm(to_int()));
  if (const auto* scalar = as<Scalar>()) return prim_value(*scalar);
  if (const auto* items = as<Items>()) {
    return tuple_expr(to_exprs(items->values.to_vector()));
  }
  fail_expecting("a Relax value");
}

StructInfo Value::to_sinfo() const {
  if (const auto* sinfo = as<StructInfo>()) return *sinfo;
  const std::string_view name = as<Path>() ? as<Path>()->text : Name();
  if (our_spelling(Dialect::V0_25, name) == "R.Object") return object_sinfo();
  if (name == "R.Tensor") return tensor_sinfo_of_rank(unknown_rank, dtypes::unknown);
  if (name == "R.Shape") return shape_sinfo_of_rank(unknown_rank);
  if (name == "R.Tuple") return tuple_sinfo({});
  if (name == "R.Callable") return opaque_func_sinfo(object_sinfo(), false);
  if (name.starts_with("T.")) return prim_sinfo(to_dtype());
  fail_expecting("a type such as R.Tensor((2, 3), \"float32\")");
}

List<StructInfo> Value::to_sinfos() const {
  return map_each(to_items(), [](const Value& item) { return item.to_sinfo(); });
}

Attr Value::to_attr() const {
  if (const auto* items = as<Items>()) {
    return List<Attr>(map_each(items->values, [](const Value& item) { return item.to_attr(); }));
  }
  if (as<Dict>()) return to_attrs();
  if (as<Path>()) return to_dtype();
  if (const auto* expr = as<Expr>(); expr && (*expr)->as<PrimValue>()) return to_scalar();
  if (const auto* buffer = as<Buffer>()) return buffer_reference(*buffer);
  if (as<Expr>()) unsupported_at(range, describe(), " is not supported as an attribute");
  return std::visit(
      [&]<typename T>(const T& value) -> Attr {
        if constexpr (!std::is_pointer_v<T> && std::is_constructible_v<Attr, T>) return value;
        fail_expecting("a number, a string, a list or a dictionary");
      },
      variant_);
}

Attrs Value::to_attrs() const {
  if (is_none()) return {};
  const auto* dict = as<Dict>();
  if (!dict) fail_expecting("a dictionary");
  std::vector<NamedAttr> entries;
  entries.reserve(dict->keys.size());
  for (size_t i = 0; i < dict->keys.size(); ++i)
    entries.push_back({dict->keys[i], dict->values[i].to_attr()});
  return entries;
}

List<Value> Value::to_items() const {
  const auto* items = as<Items>();
  return items ? items->values : List<Value>{*this};
}

Scalar vector_of(ScalarKind kind, std::vector<Scalar> operands, Scalar lanes) {
  const Scalar length = Analyzer().simplify(cast(lanes, dtypes::int32));
  const bool scales = length->kind == ScalarKind::Mul &&
                      length->operands[0]->kind == ScalarKind::Call &&
                      length->operands[0]->name == "vscale";
  const int64_t count = as_int(scales ? length->operands[1] : length).value_or(0);
  if (count < 2 || count >= scalable_lanes)
    unsupported("a vector of ", lanes, " lanes is not supported");
  const DType dtype =
      operands[0]->dtype.with_lanes(static_cast<int>(count) + (scales ? scalable_lanes : 0));
  operands.push_back(length);
  return make_scalar(kind, dtype, operands);
}

std::vector<Expr> to_exprs(const std::vector<Value>& values) {
  return map_each(values, [](const Value& value) { return value.to_expr(); });
}

}  // namespace relax::script
