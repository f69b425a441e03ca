#include "wasm/callbacks.h"

#include "core/builder/builder.h"
#include "core/builder/op.h"
#include "core/builder/shared_origins.h"
#include "core/driver/text_callbacks.h"
#include "core/ir/walk.h"
#include "core/ops/registry.h"
#include "core/passes/passes.h"
#include "core/passes/relay/relay.h"
#include "core/passes/table.h"
#include "core/relay/relay.h"
#include "core/script/print/printer.h"
#include "core/script/script.h"
#include "wasm/json.h"

namespace relax {
namespace {

using namespace passes;

// It gives a value of the type that its kind calls for, or an error: the other side has checked.
struct Remote {
  json operator()(const json& argument) const {
    json answer = json::parse(invoke(name, to_text(argument)).as<std::string>());
    if (answer.contains("error"))
      fail("the callback ", name, " failed: ", answer["error"].get<std::string>());
    return std::move(answer["value"]);
  }

  std::string name;
  emscripten::val invoke;
};

json attrs_json(Attrs attrs) {
  script::ModuleUses uses;
  script::Printer printer(uses, dtypes::int64);
  json texts = json::object();
  for (const NamedAttr& attr : attrs) texts[std::string(attr.name)] = printer.attr(attr.value);
  return texts;
}

json expr_json(Expr expr) {
  const StructInfo sinfo = expr->sinfo;
  json described{{"type", script::print_type(sinfo)},
                 {"isConstant", expr->as<Constant>() != nullptr}};
  if (sinfo->is_tensor()) described["dtype"] = cat(sinfo->dtype);
  if (sinfo->dims) {
    described["shape"] = map_each(*sinfo->dims, [](Scalar size) {
      return as_int(size) ? json(size->int_value) : json(cat(size));
    });
  }
  if (const auto* var = expr->as<Var>()) described["name"] = std::string_view(var->name);
  if (const auto* call = expr->as<Call>()) {
    if (call->op) described["operator"] = cat("relax.", call->op->name);
    described["args"] = map_each(call->args, expr_json);
    described["attrs"] = attrs_json(call->attrs);
  }
  return described;
}

json match_json(const PatternContext& match) {
  json annotated = json::object();
  json users = json::object();
  const auto add_users = [&](const Var* var) {
    const auto found = match.var_usages.find(var);
    if (found == match.var_usages.end()) return;
    users[std::string(var->name)] =
        map_each(found->second, [](const Var* user) { return std::string_view(user->name); });
  };
  for (const auto& [name, expr] : match.annotated_expr) {
    annotated[std::string(name)] = expr_json(expr);
    add_users(expr->as<Var>());
  }
  const auto bindings = map_each(match.matched_bindings, [&](const Binding& binding) {
    add_users(binding.var);
    for_each_use(binding.value, add_users);
    return json{{"name", std::string_view(binding.var->name)}, {"value", expr_json(binding.value)}};
  });
  return {{"matched", expr_json(match.matched_expr)},
          {"annotated", annotated},
          {"bindings", bindings},
          {"users", users}};
}

// The kernel takes the call's tensors, and then its results.
Expr call_of_kernel(const std::string& text, const Call* call, Builder& builder) {
  const Module returned = read_returned_module(text);
  if (returned.functions().size() != 1 || !returned.functions()[0].function->as<PrimFunc>())
    fail("a lowering gives one @T.prim_func, or null to leave the call");
  const auto& [name, kernel] = returned.functions()[0];
  const Origins origins = builder.origins;
  const Expr placed = map_origins(with_attrs(kernel, attrs_of(kernel).without("global_symbol")),
                                  [&](Origins /*none*/) { return origins; });
  std::vector<Expr> tensors = call->args.to_vector();
  std::erase_if(tensors, [](Expr arg) { return !arg->sinfo->is_tensor(); });
  return call_op(op_named("call_tir"), {builder.add_function(placed, name), tuple_expr(tensors)},
                 {}, {call->sinfo});
}

std::shared_ptr<const Object> define(const json& entry, const Remote& remote) {
  const std::string kind = entry["kind"];
  if (kind == "pass") {
    return std::make_shared<PassObject>(
        text_pass({remote.name, entry["optLevel"], entry["required"]},
                  [remote](const std::string& text) { return remote(text).get<std::string>(); }));
  }
  if (kind == "paramType") {
    return std::make_shared<ParamTypeCallback>([remote](const Var* param) {
      const json type = remote(expr_json(param));
      return type.is_null() ? nullptr : read_returned_type(type.get<std::string>());
    });
  }
  if (kind == "lowering") {
    return std::make_shared<LegalizeCallback>([remote](const Call* call, Builder& builder) -> Expr {
      const json kernel = remote(expr_json(call));
      return kernel.is_null() ? call : call_of_kernel(kernel, call, builder);
    });
  }
  if (kind == "layouts") {
    return std::make_shared<LayoutCallback>(
        [remote](const Call* call) { return remote(expr_json(call)).get<DesiredLayouts>(); });
  }
  if (kind == "patternCheck") {
    return std::make_shared<PatternCheck>(
        [remote](const PatternContext& match) { return remote(match_json(match)).get<bool>(); });
  }
  if (kind == "patternAttrs") {
    return std::make_shared<PatternAttrsGetter>([remote](const PatternContext& match) {
      Attrs attrs;
      for (const auto& [name, text] :
           remote(match_json(match)).get<std::map<std::string, std::string>>())
        attrs = attrs.with(name, Name(text));
      return attrs;
    });
  }
  if (kind == "combineCheck") {
    return std::make_shared<CombineCheck>([remote](const ParallelMatmuls& products) {
      return remote({{"input", expr_json(products.input)},
                     {"weights", map_each(products.weights, expr_json)},
                     {"biases", map_each(products.biases, expr_json)}})
          .get<bool>();
    });
  }
  if (kind == "backend") {
    return std::make_shared<Backend>([remote](const Module& functions, Attrs options) {
      return remote({{"text", script::print_module(functions, true).text},
                     {"options", attrs_json(options)}})
          .get<std::string>();
    });
  }
  return std::make_shared<RelayNameCache>([remote](relay::Expr function) {
    return remote(relay::print_function(function)).get<std::string>();
  });
}

}  // namespace

Definitions read_definitions(const std::string& listing, const emscripten::val& invoke) {
  Definitions definitions;
  for (const json& entry : json::parse(listing)) {
    const Remote remote{entry["name"], invoke};
    definitions[remote.name] = define(entry, remote);
  }
  return definitions;
}

}  // namespace relax
