#include "core/script/patterns/language.h"

#include <array>

#include "core/script/patterns/ready_made.h"

namespace relax::dpl {
namespace {

using script::Arguments;
using script::Evaluator;
using script::Value;

std::vector<Pattern> to_patterns(const Value& values) {
  if (!values.is_sequence()) values.fail_expecting("a list of patterns");
  return map_each(values.to_items(), to_pattern);
}

// A call of one of the language's functions, whose arguments are taken in order.
struct Reader {
  Pattern pattern(std::string_view name) const { return to_pattern(arguments.required(name)); }
  Pattern pattern_or_any(std::string_view name) const {
    const auto given = arguments.optional(name);
    return given ? to_pattern(*given) : wildcard();
  }
  Name text(std::string_view name) const { return arguments.get(name, Name()).to_string(); }
  Scalars shape() const { return evaluator.to_shape(arguments.required("shape")); }
  std::optional<size_t> index() const {
    const int64_t index = arguments.get("index", -1).to_int();
    if (index < -1 || index > INT32_MAX) fail("a tuple has no field ", index);
    return index < 0 ? std::nullopt : std::optional<size_t>(index);
  }
  // The inputs of a call_tir or a call_dps_packed.
  Pattern inputs() const {
    const auto given = arguments.optional("args");
    if (!given) return wildcard();
    return given->is_sequence() ? is_tuple(to_patterns(*given)) : to_pattern(*given);
  }
  Pattern call(Pattern callee, List<Pattern> args) const {
    const bool allows_more = arguments.get("varg_default_wildcard", false).to_bool();
    arguments.optional("add_constraint");  // It concerns only a PatternContext.
    return callee.call(args, allows_more);
  }
  Pattern condition(std::string_view method, Pattern on) const {
    if (method == "has_attr") return on.has_attrs(arguments.required("attrs").to<Attrs>());
    if (method == "has_dtype") return on.has_dtype(arguments.required("dtype").to<DType>());
    if (method == "has_shape") return on.has_shape(shape());
    if (method == "has_struct_info")
      return on.has_sinfo(arguments.required("struct_info").to<StructInfo>());
    return {};
  }

  Arguments& arguments;
  Evaluator& evaluator;
};

Pattern any_order(List<Pattern> fields) {
  return Pattern({.kind = PatternKind::UnorderedTuple, .parts = fields});
}

struct Constructor {
  std::string_view name;
  std::string_view class_name;  // That does the same.
  Pattern (*make)(Reader);
};

constexpr std::array constructors = std::to_array<Constructor>({
    {"wildcard", "WildcardPattern", [](Reader) { return wildcard(); }},
    {"is_const", "ConstantPattern", [](Reader) { return is_const(); }},
    {"is_op", "", [](Reader in) { return to_op_pattern(in.arguments.required("op_name")); }},
    {"is_var", "VarPattern", [](Reader in) { return is_var(in.text("name")); }},
    {"is_dfv", "DataflowVarPattern",
     [](Reader in) {
       return Pattern({.kind = PatternKind::DataflowVar, .name = in.text("name")});
     }},
    {"is_gv", "GlobalVarPattern", [](Reader in) { return is_global(in.text("name")); }},
    {"ExternFuncPattern", "", [](Reader in) { return is_extern(in.text("global_symbol")); }},
    {"is_expr", "ExprPattern",
     [](Reader in) { return is_expr(in.arguments.required("expr").to<Expr>()); }},
    {"is_shape", "PrimArrPattern", [](Reader in) { return is_shape(in.shape()); }},
    {"is_tuple", "TuplePattern",
     [](Reader in) {
       const List<Pattern> fields = to_patterns(in.arguments.required("fields"));
       return in.arguments.get("unordered", false).to_bool() ? any_order(fields) : is_tuple(fields);
     }},
    {"UnorderedTuplePattern", "",
     [](Reader in) { return any_order(to_patterns(in.arguments.required("fields"))); }},
    {"is_tuple_get_item", "TupleGetItemPattern",
     [](Reader in) {
       const Pattern tuple = in.pattern("tuple_value");
       return tuple.item(in.index());
     }},
    {"CallPattern", "",
     [](Reader in) {
       const Pattern callee = in.pattern("op");
       return in.call(callee, to_patterns(in.arguments.required("args")));
     }},
    {"is_call_tir", "",
     [](Reader in) {
       std::vector operands{is_global(in.arguments.required("func_name").to_string()), in.inputs()};
       if (const auto sizes = in.arguments.optional("tir_vars"))
         operands.push_back(to_pattern(*sizes));
       return is_op("call_tir").call(operands);
     }},
    {"is_call_dps_packed", "",
     [](Reader in) {
       const Pattern callee = is_extern(in.arguments.required("func_name").to_string());
       return is_op("call_dps_packed")(callee, in.inputs());
     }},
    {"is_call_packed", "",
     [](Reader in) {
       const Pattern callee = is_extern(in.arguments.required("func_name").to_string());
       const auto args = in.arguments.optional("args");
       return args ? callee.call(to_patterns(*args)) : callee.call({}, true);
     }},
    {"reject", "NotPattern", [](Reader in) { return ~in.pattern("pattern"); }},
    {"OrPattern", "",
     [](Reader in) {
       const Pattern left = in.pattern("left");
       return left | in.pattern("right");
     }},
    {"AndPattern", "",
     [](Reader in) {
       const Pattern left = in.pattern("left");
       return left & in.pattern("right");
     }},
    {"has_attr", "",
     [](Reader in) {
       const auto attrs = in.arguments.required("attrs").to<Attrs>();
       return in.pattern_or_any("pattern").has_attrs(attrs);
     }},
    {"has_dtype", "",
     [](Reader in) {
       const auto dtype = in.arguments.required("dtype").to<DType>();
       return in.pattern_or_any("pattern").has_dtype(dtype);
     }},
    {"DataTypePattern", "",
     [](Reader in) { return in.condition("has_dtype", in.pattern("pattern")); }},
    {"ShapePattern", "",
     [](Reader in) { return in.condition("has_shape", in.pattern("pattern")); }},
    {"StructInfoPattern", "",
     [](Reader in) { return in.condition("has_struct_info", in.pattern("pattern")); }},
});

std::string_view without_modules(std::string_view path) {
  for (const std::string_view module : {"dpl.", "pattern.", "backend.", "patterns."}) {
    if (path.starts_with(module)) path.remove_prefix(module.size());
  }
  return path;
}

const Constructor* find_constructor(std::string_view name) {
  for (const Constructor& constructor : constructors) {
    if (constructor.name == name || constructor.class_name == name) return &constructor;
  }
  return nullptr;
}

}  // namespace

Pattern to_pattern(const Value& value) {
  const auto* object = script::object_in<PatternObject>(value);
  if (!object) value.fail_expecting(R"(a pattern, such as is_op("relax.exp")(wildcard()))");
  return object->pattern;
}

std::vector<std::string_view> pattern_function_names() {
  std::vector<std::string_view> names =
      map_each(constructors, [](const Constructor& constructor) { return constructor.name; });
  for (const ReadyMade& ready : ready_made_patterns()) names.push_back(ready.name);
  return names;
}

bool is_pattern_function(std::string_view path) {
  const std::string_view name = without_modules(path);
  return find_constructor(name) || contains(pattern_function_names(), name);
}

Value call_pattern_function(std::string_view path, Arguments& arguments, Evaluator& evaluator) {
  const auto value_of = [](Pattern pattern) { return script::new_object<PatternObject>(pattern); };
  const std::string_view name = without_modules(path);
  if (const Constructor* constructor = find_constructor(name))
    return value_of(constructor->make({arguments, evaluator}));
  Annotated names;
  const Value pattern = value_of(
      std::ranges::find(ready_made_patterns(), name, &ReadyMade::name)->make(arguments, names));
  // TVM has this one twice, and the one in `relax.dpl` names no parts.
  if (name == "make_fused_bias_activation_pattern" && path.find("patterns.") == std::string::npos)
    return pattern;
  const script::Table parts{
      map_each(names.parts, [](const auto& part) { return part.first; }),
      map_each(names.parts, [&](const auto& part) { return value_of(part.second); })};
  return Value::tuple({pattern, script::value_from(parts)});
}

Pattern use_pattern(Pattern pattern, Arguments& arguments, Evaluator& evaluator) {
  const Reader in{arguments, evaluator};
  const std::string_view use = arguments.callee;
  if (use == pattern_call) return in.call(pattern, map_each(arguments.rest(), to_pattern));
  if (use == "[]") return pattern.item(in.index());
  if (use == "~") return ~pattern;
  if (use == "|") return pattern | in.pattern("a second operand");
  if (use == "&") return pattern & in.pattern("a second operand");
  if (use == "+") return pattern + in.pattern("a second operand");
  if (use == "-") return pattern - in.pattern("a second operand");
  if (use == "*") return pattern * in.pattern("a second operand");
  if (use == "/") return pattern / in.pattern("a second operand");
  if (use == "dup") return Pattern(*pattern.operator->());
  if (const Pattern narrowed = in.condition(use, pattern)) return narrowed;
  if (contains(std::array{"only_used_by", "fork_to", "^", ">>"}, use)) {
    unsupported(use, " is not supported; write the user as a call of what it uses");
  }
  unsupported(use, " on a pattern is not supported",
              did_you_mean(use, {"has_attr", "has_dtype", "has_shape", "has_struct_info", "dup"}));
}

}  // namespace relax::dpl
