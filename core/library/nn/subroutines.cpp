// A module with `define_subroutine = True` is called, and not written out in its caller. Modules of
// one class that take the same types share the function, unless their settings differ.

#include <cctype>
#include <deque>

#include "core/builder/substitution.h"
#include "core/ir/walk.h"
#include "core/library/building/block_builder.h"
#include "core/library/nn/modules.h"
#include "core/python/iteration.h"
#include "core/python/operators.h"

namespace relax::library::nn {

struct Subroutine {
  Value settings;  // Of the module that it was made of.
  const GlobalVar* function;
};

namespace {

// "FeedForward" gives "feed_forward".
std::string in_snake_case(std::string_view name) {
  std::string words;
  for (const char letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    if (std::isupper(code) != 0 && !words.empty()) words += '_';
    words += static_cast<char>(std::tolower(code));
  }
  return words;
}

// As nested tuples, which later changes leave alone. The values of parameters are left out.
Value settings_of(Host& host, const Value& value) {
  const auto nested = host.deeper(1000);
  host.spend(2);
  if (value.unknown()) return host.serial_number(value.unknown());
  if (parameter_in(value)) return {};
  python::Class& type = host.class_of(value);
  const auto* dict = value.as<python::Dict>();
  Values parts;
  if (is_a(host, value, "Module") || (type.definition && value.as<python::Instance>())) {
    parts = {host.attribute(value, "__dict__")};
  } else if (dict && !dict->is_set()) {
    parts = all_items(host, host.call_method(value, "items"));
  } else if (value.is_sequence()) {
    parts = value.to_items().to_vector();
  } else {
    return Value::tuple({&type, value});
  }
  for (Value& part : parts) part = settings_of(host, part);
  parts.emplace_back(&type);
  return Value::tuple(parts);
}

// The name of the method's parameter at that position.
Name parameter_name(const Value& method, size_t position) {
  const auto* bound = method.as<python::BoundMethod>();
  const auto* function = bound ? bound->function.as<python::Function>() : nullptr;
  const bool is_named = function && position + 1 < function->def.parameters.size();
  return is_named ? function->def.parameters[position + 1].name : "x";
}

const GlobalVar* define(Host& host, const Value& module, const Value& method, Arguments arguments,
                        const std::vector<Part>& parameters) {
  std::vector<const Var*> params;
  const auto as_param = [&](Value& value, Name name) {
    value = make_object<Tensor>(params.emplace_back(make_var(name, tensor_in(value).expr->sinfo)));
  };
  for (Value& value : arguments.positional) as_param(value, parameter_name(method, params.size()));
  for (Arguments::Keyword& keyword : arguments.keywords) as_param(keyword.value, keyword.name);
  std::deque<ScopedValue<Expr>> lent;
  for (const Part& part : parameters) {
    Expr& expr = tensor_in(part.value).expr;
    lent.emplace_back(expr, params.emplace_back(make_var(
                                expr->as<Var>() ? expr->as<Var>()->name : part.name, expr->sinfo)));
  }
  BlockBuilder& builder = BlockBuilder::current(host, "a module");
  const GlobalVar* function = builder.add_dataflow_function(
      host,
      {.name = in_snake_case(host.class_of(module).name()), .params = params, .is_private = true},
      [&] { return result_in(host, host.call(method, arguments)); });
  // It has symbolic variables of its own.
  ScalarMap sizes;
  for (const Var* param : params) {
    for (const Scalar size : size_vars_in(param->sinfo))
      sizes.try_emplace(size, scalar_var(size->name));
  }
  const Function* apart =
      with_fresh_variables(builder.builder.module().find_as<Function>(function->name), sizes);
  builder.builder.update_function(function->name, apart);
  return global_var(function->name, apart->sinfo);
}

}  // namespace

Value call_method(const Value& module, std::string_view name, Arguments& arguments) {
  Host& host = Host::of(arguments);
  const Value method = host.attribute(module, name);
  const auto is_asked = name == "forward" && !module.unknown()
                            ? host.find_attribute(module, "define_subroutine")
                            : std::nullopt;
  if (!is_asked || !is_true(host, *is_asked)) return host.call(method, arguments);
  if (!effects_of(host, module).empty())
    unsupported("define_subroutine is not supported for a module with effects");

  std::vector<Expr> operands;
  std::string key = cat(host.serial_number(&host.class_of(module)));
  for (const Arguments::Keyword& keyword : arguments.keywords) key += cat(" ", keyword.name);
  arguments.for_each([&](const Value& value) {
    if (!python::known(value).as<Tensor>())
      unsupported_at(value.range, "a subroutine that takes anything but tensors is not supported");
    operands.push_back(tensor_in(value).expr);
  });
  const std::vector<Part> parameters = parameters_of(host, module);
  for (const Part& part : parameters) operands.push_back(tensor_in(part.value).expr);
  for (const Expr operand : operands) key += cat(" ", operand->sinfo);

  BlockBuilder& builder = BlockBuilder::current(host, "a module");
  const std::vector<const Subroutine*> earlier = value_or(builder.subroutines, key);
  const Value settings = settings_of(host, module);
  const auto twin = std::ranges::find_if(earlier, [&](const Subroutine* each) {
    return same_or_equal(host, each->settings, settings);
  });
  const GlobalVar* function = twin != earlier.end()
                                  ? (*twin)->function
                                  : define(host, module, method, arguments, parameters);
  if (twin == earlier.end()) {
    builder.subroutines[Name(key)].push_back(make_object<Subroutine>(settings, function));
    if (!earlier.empty())
      host.warn(
          tvm_differs(host.place, cat("calls ", earlier[0]->function->name,
                                      " here, which it made of a module with other settings")));
  }
  return emit(host, call_function(function, operands), cat(function->name, "_output"));
}

}  // namespace relax::library::nn
