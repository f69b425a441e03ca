// Functions of a script where a pass takes a callback.

#include "core/ir/walk.h"
#include "core/library/back_ends/back_end.h"
#include "core/library/bindings.h"
#include "core/library/building/block_builder.h"
#include "core/library/nodes/parts.h"
#include "core/library/passes/python_passes.h"
#include "core/passes/algebra/algebra.h"
#include "core/passes/layout/layout.h"
#include "core/passes/lowering/lowering.h"
#include "core/passes/offloading/offloading.h"
#include "core/passes/parameters/parameters.h"
#include "core/python/operators.h"

namespace relax::library {
namespace {

using namespace passes;
using python::Dict;

// `value` itself unless it is a function. `adapt` gets what calls it, and the Callback's arguments.
template <typename Kind, typename Adapt>
Value callback(Host& host, const Value& value, Adapt adapt) {
  struct Made : Kind, PythonCallback {
    using Kind::Kind;
  };
  if (!value.object() || !host.is_callable(value)) return value;
  auto* made = make_object<Made>([&host, value, adapt](auto&&... given) {
    const auto nested = host.deeper(4000);
    const auto call = [&](Values arguments) {
      return host.call_for_pass(value, std::move(arguments));
    };
    return located(value.range, [&] { return adapt(host, call, given...); });
  });
  made->function = value;
  Value result = static_cast<const Object*>(made);
  result.range = value.range;
  return result;
}

using Caller = FunctionRef<Value(Values)>;

template <typename Entries>
Dict* dict_of(Host& host, const Entries& entries) {
  auto* dict = make_object<Dict>();
  host.spend(entries.size());
  for (const auto& [key, value] : entries) dict->set(host, key, value);
  return dict;
}

StructInfo param_type(Host& /*host*/, Caller call, const Var* param) {
  const Value type = call({param});
  return type.is_none() ? nullptr : type.to<StructInfo>();
}

Expr lowering(Host& host, Caller call, const Call* site, Builder& builder) {
  // The script may keep it, but the builder ends with the pass.
  struct Loan {
    ~Loan() { lent.forget(cause); }
    BlockBuilder& lent;
    python::Unknown& cause;
  };
  const Loan loan{*make_object<BlockBuilder>(builder),
                  host.unknown("this BlockBuilder belongs to a pass that has ended")};
  return loan.lent.normalize(host, call({&loan.lent, site}).to<Expr>());
}

DesiredLayouts layouts(Host& /*host*/, Caller call, const Call* site) {
  const auto [names, lists] = script::table_in(call({site}), "layouts by operator");
  DesiredLayouts desired;
  for (size_t i = 0; i < names.size(); ++i) desired[std::string(names[i])] = strings_in(lists[i]);
  return desired;
}

bool may_combine(Host& host, Caller call, const ParallelMatmuls& products) {
  return is_true(host, call({products.input, list_of(host, products.weights),
                             list_of(host, products.biases), dict_of(host, products.bindings)}));
}

// Of the variables' users, a check is told those in and around the match.
Value check_context(Host& host, const PatternContext& match) {
  auto* bindings = make_object<Dict>();
  auto* variables = make_object<Dict>();
  auto* users = make_object<Dict>();
  const auto add_users = [&](const Var* var) {
    if (const auto found = match.var_usages.find(var); found != match.var_usages.end())
      users->set(host, var, list_of(host, found->second));
  };
  for (const Binding& binding : match.matched_bindings) {
    bindings->set(host, binding.var, binding.value);
    variables->set(host, binding.value, binding.var);
    add_users(binding.var);
    for_each_use(binding.value, add_users);
  }
  auto* context =
      make_object<python::Instance>(host.native_class("tvm.transform.PatternCheckContext"));
  context->attributes.set("matched_expr", match.matched_expr);
  context->attributes.set("annotated_expr", dict_of(host, match.annotated_expr));
  context->attributes.set("matched_bindings", bindings);
  context->attributes.set("value_to_bound_var", variables);
  context->attributes.set("var_usages", users);
  context->state = back_ends::leaks(match);
  return context;
}

bool accepts(Host& host, Caller call, const PatternContext& match) {
  return is_true(host, call({check_context(host, match)}));
}

Attrs attributes(Host& host, Caller call, const PatternContext& match) {
  return call({dict_of(host, match.annotated_expr)}).to<Attrs>();
}

Value fusion_pattern(Host& host, const Value& entry) {
  if (!entry.is_sequence()) return entry;
  Values fields = entry.to_items().to_vector();
  if (fields.size() > 3) fields[3] = callback<PatternCheck>(host, fields[3], accepts);
  if (fields.size() > 4) fields[4] = callback<PatternAttrsGetter>(host, fields[4], attributes);
  Value made = Value::tuple(fields);
  made.range = entry.range;
  return made;
}

Value converted(Host& host, std::string_view name, const Value& value) {
  if (name == "sinfo_func") return callback<ParamTypeCallback>(host, value, param_type);
  if (name == "layout_cb") return callback<LayoutCallback>(host, value, layouts);
  if (name == "check") return callback<CombineCheck>(host, value, may_combine);
  if (name == "require_grads" && !value.is_none()) {
    return Value::list(map_each(value.to_items(), [](const Value& item) {
      return script::node_in<Var>(item) ? Value(var_in(item)->name) : item;
    }));
  }
  if (name == "patterns" && value.is_sequence()) {
    return Value::list(map_each(value.to_items(),
                                [&](const Value& entry) { return fusion_pattern(host, entry); }));
  }
  if (name != "customize_legalize_map" || !value.as<Dict>()) return value;
  script::Table table = script::table_in(value);
  for (Value& entry : table.values) entry = callback<LegalizeCallback>(host, entry, lowering);
  return script::value_from(table);
}

constexpr python::Namespace namespaces[] = {python::type("tvm.transform.PatternCheckContext")};

}  // namespace

python::Namespaces callbacks() { return namespaces; }

Value with_callbacks(Host& host, std::string_view name, const Value& value) {
  Value result = converted(host, name, value);
  result.range = value.range;
  return result;
}

}  // namespace relax::library
