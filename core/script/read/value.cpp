#include "core/script/read/value.h"

#include <cstdlib>

#include "core/arith/analyzer.h"
#include "core/ir/buffer_reference.h"
#include "core/ir/numbers.h"
#include "core/ir/omitted_values.h"
#include "core/ir/scalable.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
#include "core/python/objects.h"
#include "core/script/dialect.h"
#include "core/support/limits.h"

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

size_t count_nested(const Value& value, unsigned depth, size_t so_far) {
  if (depth > limits::nesting || so_far > limits::tree_nodes) {
    fail("this value is past the limit of ", limits::nesting, " levels and ", limits::tree_nodes,
         " items");
  }
  const auto count = [&](const Value& part) { so_far = count_nested(part, depth + 1, so_far + 1); };
  std::ranges::for_each(value.items(), count);
  if (const auto* dict = value.as<python::Dict>()) dict->for_each_part(count);
  return so_far;
}

// The node that an object stands for, or else the value itself.
Value as_node(const Value& value) {
  const auto* object = value.object() ? value.as<StandsForNode>() : nullptr;
  Value node = object ? object->node() : value;
  node.range = value.range;
  return node;
}

Expr expr_from(const Value& given) {
  const Value value = as_node(given);
  if (const auto* expr = value.as<Expr>()) return *expr;
  if (value.is_string()) return string_value(value.to_string());
  if (const auto* number = value.as<double>())
    return prim_value(float_imm(*number, dtypes::float64));
  if (value.is_number()) return prim_value(int_imm(value.to_int()));
  if (const auto* scalar = value.as<Scalar>()) return prim_value(*scalar);
  if (!has_items(value)) value.fail_expecting("a Relax value");
  return tuple_expr(Exprs::of_each(value.to_items(), expr_from));
}

Attr attr_from(const Value& value) {
  if (has_items(value)) return List<Attr>::of_each(value.to_items(), attr_from);
  if (value.as<python::Dict>()) {
    const auto [keys, values] = table_in(value);
    size_t next = 0;
    return Attrs(map_each(keys, [&, &values = values](Name key) {
      return NamedAttr{key, attr_from(values[next++])};
    }));
  }
  if (value.is_none()) return {};
  if (value.is_string()) return value.to_string();
  if (value.as<python::Path>()) return value.to<DType>();
  if (node_in<PrimValue>(value)) return value.to<Scalar>();
  if (const auto* shape = node_in<ShapeExpr>(value)) return attr_from(tuple_of(shape->dims));
  if (value.as<Expr>())
    unsupported_at(value.range, value.describe(), " is not supported as an attribute");
  if (const auto* buffer = value.as<Buffer>()) return buffer_reference(*buffer);
  if (const auto* flag = value.as<bool>()) return *flag;
  if (const auto* number = value.as<int64_t>()) return *number;
  if (const auto* number = value.as<double>()) return *number;
  if (const auto* scalar = value.as<Scalar>()) return *scalar;
  if (const auto* map = value.as<IndexMap>()) return *map;
  if (const auto* opaque = value.as<OpaqueAttr>()) return *opaque;
  if (value.as<StandsForNode>()) return attr_from(as_node(value));
  value.fail_expecting("a number, a string, a list or a dictionary");
}

}  // namespace

bool has_items(const Value& value) {
  return value.is_sequence() || value.as<python::RangeObject>();
}

void check_nesting(const Value& value) { count_nested(value, 0, 0); }

Table table_in(const Value& value, std::string_view expected) {
  const auto* dict = value.as<python::Dict>();
  if (!dict || dict->is_set()) value.fail_expecting(expected);
  Table table;
  for (const python::Dict::Entry& entry : dict->entries()) {
    const auto* size = entry.key.as<Scalar>();
    if (const auto* var = node_in<Var>(entry.key)) {
      table.keys.push_back(var->name);
    } else if (const auto* global = node_in<GlobalVar>(entry.key)) {
      table.keys.push_back(global->name);
    } else {
      table.keys.push_back(size && is_var(*size) ? (*size)->name : entry.key.to_string());
    }
    table.values.push_back(entry.value);
  }
  return table;
}

Value value_from(const Table& table) {
  auto* dict = make_object<python::Dict>();
  for (size_t i = 0; i < table.keys.size(); ++i) dict->set(table.keys[i], table.values[i]);
  return dict;
}

Value value_from(const Attr& attr) {
  if (const auto* items = attr.as<List<Attr>>())
    return Value::list(map_each(*items, [](const Attr& item) { return value_from(item); }));
  if (const auto* entries = attr.as<Attrs>()) {
    return value_from(
        Table{map_each(*entries, [](const NamedAttr& entry) { return entry.name; }),
              map_each(*entries, [](const NamedAttr& entry) { return value_from(entry.value); })});
  }
  if (const auto* dtype = attr.as<DType>()) return cat(*dtype);
  return std::visit(
      []<typename T>(const T& value) {
        if constexpr (std::is_constructible_v<Value, T>) return Value(value);
        return Value();
      },
      attr.value());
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

std::vector<Expr> to_exprs(const Values& values) {
  return map_each(values, [](const Value& value) { return value.to<Expr>(); });
}

double float_from(const Value& value) {
  if (const auto* scalar = value.as<Scalar>(); scalar && (*scalar)->kind == ScalarKind::Float)
    return (*scalar)->float_value;
  if (const auto* constant = node_in<Constant>(as_node(value)); constant && known_scalar(constant))
    return cast(known_scalar(constant), dtypes::float64)->float_value;
  if (!value.is_string()) return value.to_float();
  const std::string digits(value.to_text());
  char* stop = nullptr;
  const double number = std::strtod(digits.c_str(), &stop);
  if (digits.empty() || *stop != '\0')
    fail_at(value.range, string_literal(digits), " is not a number");
  return number;
}

}  // namespace relax::script

namespace relax::python {

using script::node_in;

DType Conversion<DType>::from(const Value& value) {
  const Value node = script::as_node(value);
  if (const auto* path = node.as<Path>(); path && path->text.starts_with("T.")) {
    const std::string_view name = our_spelling(script::Dialect::V0_25, path->text).substr(2);
    if (const auto dtype = DType::parse(name)) return *dtype;
  }
  // As NumPy reads `dtype=float`.
  if (const auto* type = node.as<Class>()) {
    if (type->path == "float") return dtypes::float64;
    if (type->path == "int" || type->path == "bool")
      return type->path == "int" ? dtypes::int64 : dtypes::boolean;
  }
  if (!node.is_none() && !node.is_string()) node.fail_expecting("a dtype such as \"float32\"");
  return located(node.range, [&] { return node.to<Attr>().to_dtype(); });
}

Scalar Conversion<Scalar>::from(const Value& value, DType whole) {
  if (const auto* scalar = value.as<Scalar>()) return *scalar;
  if (const auto* flag = value.as<bool>()) return bool_imm(*flag);
  if (const auto* number = value.as<int64_t>())
    return int_imm(*number, wrap_to(whole, *number) == *number ? whole : dtypes::int64);
  if (const auto* number = value.as<double>()) return float_imm(*number);
  if (value.is_string()) return string_imm(value.to_string());
  if (const auto* region = value.as<Region>())
    return located(value.range, [&] { return script::load_of(*region); });
  if (const auto* expr = value.as<Expr>(); expr && (*expr)->sinfo && (*expr)->sinfo->value)
    return (*expr)->sinfo->value;
  if (const auto* model = value.as<script::SizeModel>()) return model->var;
  if (const auto* constant =
          value.as<script::StandsForNode>() ? node_in<Constant>(script::as_node(value)) : nullptr;
      constant && known_scalar(constant))
    return known_scalar(constant);
  if (value.as<script::StandsForNode>()) return from(script::as_node(value), whole);
  value.fail_expecting("a number or a scalar expression");
}

Scalars Conversion<Scalars>::from(const Value& value, DType whole) {
  if (const auto* shape = node_in<ShapeExpr>(value)) return shape->dims;
  return Scalars::of_each(value.to_items(),
                          [&](const Value& item) { return item.to<Scalar>(whole); });
}

Region Conversion<Region>::from(const Value& value) {
  if (const auto* region = value.as<Region>()) return *region;
  const auto* element = value.as<Scalar>();
  if (!element || (*element)->kind != ScalarKind::Load)
    value.fail_expecting("a part of a buffer, such as A[i, 0:4]");
  return {(*element)->buffer, map_each((*element)->operands, [](Scalar index) {
            return Range{index, int_imm(1, index->dtype.element())};
          })};
}

Expr Conversion<Expr>::from(const Value& value) {
  if (const auto* expr = value.as<Expr>()) return *expr;
  script::check_nesting(value);
  return script::expr_from(value);
}

StructInfo Conversion<StructInfo>::from(const Value& value) {
  if (const auto* sinfo = value.as<StructInfo>()) return *sinfo;
  const std::string_view name = value.as<Path>() ? value.as<Path>()->text : Name();
  if (our_spelling(script::Dialect::V0_25, name) == "R.Object") return object_sinfo();
  if (name == "R.Tensor") return tensor_sinfo_of_rank(unknown_rank, dtypes::unknown);
  if (name == "R.Shape") return shape_sinfo_of_rank(unknown_rank);
  if (name == "R.Tuple") return tuple_sinfo({});
  if (name == "R.Callable") return opaque_func_sinfo(object_sinfo(), false);
  if (name.starts_with("T.")) return prim_sinfo(value.to<DType>());
  value.fail_expecting("a type such as R.Tensor((2, 3), \"float32\")");
}

List<StructInfo> Conversion<List<StructInfo>>::from(const Value& value) {
  return List<StructInfo>::of_each(value.to_items(), Conversion<StructInfo>::from);
}

Attr Conversion<Attr>::from(const Value& value) {
  script::check_nesting(value);
  return script::attr_from(value);
}

Attrs Conversion<Attrs>::from(const Value& value) {
  if (value.is_none()) return {};
  if (!value.as<Dict>()) value.fail_expecting("a dictionary");
  return *value.to<Attr>().as<Attrs>();
}

}  // namespace relax::python
