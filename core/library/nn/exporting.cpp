// `export_tvm`: each method that the spec names is run on symbolic inputs, and what it emits becomes
// a function. That takes the inputs, then the effects, and then the module's parameters.

#include "core/analysis/well_formed.h"
#include "core/library/building/block_builder.h"
#include "core/library/nn/modules.h"
#include "core/library/nodes/parts.h"
#include "core/passes/form/form.h"

namespace relax::library::nn {
namespace {

using Vars = std::vector<const Var*>;

// How a function takes its parameters, or its effects.
enum class Mode : uint8_t { Plain, Packed, None };

Mode mode_in(const Value* options, std::string_view key) {
  const Value* given =
      options ? options->expect<python::Dict>("a dictionary of modes").find(key) : nullptr;
  if (!given || given->to_text() == "plain") return Mode::Plain;
  if (given->to_text() == "packed") return Mode::Packed;
  if (given->to_text() != "none") given->fail_expecting(R"("plain", "packed" or "none")");
  return Mode::None;
}

Vars vars_in(const Value& list) { return map_each(list.to_items(), var_in); }
Exprs exprs_of(const Vars& vars) { return std::vector<Expr>(vars.begin(), vars.end()); }

// One symbolic variable for each name.
class Sizes {
 public:
  Scalar operator()(Name name) {
    Scalar& var = vars_[name];
    if (!var) var = scalar_var(name);
    return var;
  }

 private:
  HashMap<std::string_view, Scalar> vars_;
};

class Exporter {
 public:
  Exporter(Host& host, const Value& module, bool has_io)
      : parameters(parameters_of(host, module)),
        host_(host),
        module_(module),
        effects_(effects_of(host, module)) {
    if (has_io) effects_.insert(effects_.begin(), {"_io", host.call(member(host, "IOEffect"))});
    if (!effects_.empty()) add_initializer();
  }

  void add_method(Name name, const Value& spec);
  Module finish();

  const std::vector<Part> parameters;

 private:
  void add_initializer();
  StructInfo type_of_input(const Value& spec, Name name, Sizes& sizes);
  Value argument_for(const Value& spec, const Var* var);
  Vars variables_for_parameters();
  Vars unpack(const Var* tuple, const Vars& like);

  Host& host_;
  Value module_;
  std::vector<Part> effects_;
  BlockBuilder& builder_ = BlockBuilder::make_new();
};

void Exporter::add_initializer() {
  builder_.add_dataflow_function(host_, {"_initialize_effect", List<const Var*>()}, [&] {
    Vars states;
    for (const Part& effect : effects_)
      std::ranges::copy(
          vars_in(host_.call_method(effect.value, "emit_init", {effect.name, &builder_})),
          std::back_inserter(states));
    return builder_.emit(host_, tuple_expr(exprs_of(states)));
  });
}

bool is_size(Host& host, const Value& spec) {
  return spec.is(&host.native_class("int")) || spec.is(member(host, "spec.Int")) ||
         is_a(host, spec, "spec.Int");
}

StructInfo Exporter::type_of_input(const Value& spec, Name name, Sizes& sizes) {
  const auto nested = host_.deeper();
  host_.spend(4);
  if (is_size(host_, python::known(spec))) return shape_sinfo({sizes(name)});
  if (is_a(host_, spec, "spec.Object")) return object_sinfo();
  if (is_a(host_, spec, "spec.Tensor")) {
    return tensor_sinfo(
        shape_in(host_.attribute(spec, "shape"), [&](Name size) { return sizes(size); }),
        host_.attribute(spec, "dtype").to<DType>());
  }
  if (!spec.is_sequence())
    spec.fail_expecting(
        R"(a spec such as nn.spec.Tensor((1, "n"), "float32"), int, or a tuple of them)");
  std::vector<StructInfo> fields;
  for (const Value& field : spec.to_items())
    fields.push_back(type_of_input(field, cat(name, "_", fields.size()), sizes));
  return tuple_sinfo(fields);
}

Value Exporter::argument_for(const Value& spec, const Var* var) {
  const StructInfo type = var->sinfo;
  if (type->is_tensor()) return make_object<Tensor>(var);
  if (type->kind == StructKind::Shape) return type->dims->front();
  if (!type->is_tuple()) {
    Arguments parts(host_, "nn.Object", {}, {{"_expr", var}, {"_name", var->name}});
    return host_.call(host_.attribute(spec, "object_type"), parts);
  }
  Values fields;
  for (const Value& field : spec.to_items()) {
    const size_t i = fields.size();
    fields.push_back(
        argument_for(field, builder_.emit(host_, tuple_item(var, i), cat(var->name, "_", i))));
  }
  return spec.is_list() ? Value::list(fields) : Value::tuple(fields);
}

// Parameters share the symbolic variables that have one name.
Vars Exporter::variables_for_parameters() {
  Sizes sizes;
  host_.spend(4 * parameters.size());
  return map_each(parameters, [&](const Part& part) {
    return make_var(part.name, rewrite_sizes(tensor_in(part.value).expr->sinfo, [&](Scalar size) {
                      return is_var(size) ? sizes(size->name) : size;
                    }));
  });
}

Vars Exporter::unpack(const Var* tuple, const Vars& like) {
  Vars fields;
  for (const Var* field : like)
    fields.push_back(builder_.emit(host_, tuple_item(tuple, fields.size()), field->name));
  return fields;
}

struct Inputs {
  std::vector<Part> parts;
  size_t positional = SIZE_MAX;  // Those after a parameter that has no spec go by name.
};

// In the order of the method's own parameters, where it has names for them all.
Inputs inputs_in(Host& host, const Value& method, const Value& spec) {
  const auto [names, specs] = script::table_in(spec, "a dictionary of specs by argument");
  std::vector<Part> given;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] != "$") given.push_back({names[i], specs[i]});
  }
  const auto* bound = method.as<python::BoundMethod>();
  const auto* function = bound ? bound->function.as<python::Function>() : nullptr;
  if (!function || function->def.parameters.empty()) return {given};
  const List<python::Parameter> parameters = function->def.parameters;
  if (std::ranges::any_of(parameters, [](const python::Parameter& parameter) {
        return parameter.form != python::Parameter::Form::Plain;
      }))
    return {given};
  Inputs inputs;
  for (const python::Parameter& parameter : parameters.slice(1, parameters.size())) {
    const auto input = std::ranges::find(
        given, parameter.name, [](const Part& part) -> std::string_view { return part.name; });
    if (input == given.end()) {
      inputs.positional = std::min(inputs.positional, inputs.parts.size());
      continue;
    }
    inputs.parts.push_back(*input);
    given.erase(input);
  }
  for (const Part& unused : given)
    host.warn(
        {Severity::Warning, host.place,
         cat(function->def.name, " has no parameter ", unused.name, ", so its spec is unused")});
  if (inputs.positional < inputs.parts.size())
    host.warn(tvm_differs(host.place, cat("passes ", inputs.parts[inputs.positional].name,
                                          " for an earlier parameter, which has no spec")));
  return inputs;
}

void Exporter::add_method(Name name, const Value& spec) {
  const Value method = host_.attribute(module_, name);
  const Inputs given = inputs_in(host_, method, spec);
  const std::vector<Part>& inputs = given.parts;
  const Value* options = spec.as<python::Dict>()->find("$");
  const Mode effect_mode = mode_in(options, "effect_mode");
  const Mode parameter_mode = mode_in(options, "param_mode");

  Sizes sizes;
  Vars params = map_each(inputs, [&](const Part& input) {
    return make_var(input.name, type_of_input(input.value, input.name, sizes));
  });
  // Gives the tuple, where they are packed into one.
  const auto take = [&](const Vars& vars, Mode mode, Name packed_name) -> const Var* {
    if (mode == Mode::Packed)
      return params.emplace_back(make_var(packed_name, tuple_sinfo(types_of(exprs_of(vars)))));
    if (mode == Mode::Plain) params.insert(params.end(), vars.begin(), vars.end());
    return nullptr;
  };
  const std::vector<Part> effects = effect_mode == Mode::None ? std::vector<Part>() : effects_;
  Vars states;
  std::vector<size_t> state_ends;
  for (const Part& effect : effects) {
    std::ranges::copy(vars_in(host_.call_method(effect.value, "create", {effect.name})),
                      std::back_inserter(states));
    state_ends.push_back(states.size());
  }
  const Var* packed_states = take(states, effect_mode, "packed_effects");
  const auto input_count = std::ssize(params);
  Vars weights = variables_for_parameters();
  const Var* packed_weights = take(weights, parameter_mode, "packed_params");

  builder_.add_dataflow_function(
      host_, {name, params, {{"num_input", int64_t{input_count}}}}, [&]() -> Expr {
        if (packed_states) states = unpack(packed_states, states);
        for (size_t i = 0, first = 0; i < effects.size(); first = state_ends[i++])
          host_.call_method(effects[i].value, "set_state",
                            {script::tuple_of(exprs_of(states).slice(first, state_ends[i]))});
        if (packed_weights) weights = unpack(packed_weights, weights);
        for (size_t i = 0; i < weights.size(); ++i)
          tensor_in(parameters[i].value).expr = weights[i];

        Arguments arguments(host_, name);
        for (size_t i = 0; i < inputs.size(); ++i) {
          const Value argument = argument_for(inputs[i].value, params[i]);
          if (i < given.positional) arguments.positional.push_back(argument);
          if (i >= given.positional) arguments.keywords.push_back({inputs[i].name, argument});
        }
        const Expr result = result_in(host_, call_method(module_, name, arguments));
        if (effects.empty()) return result;
        Vars last_states;
        for (const Part& effect : effects)
          std::ranges::copy(vars_in(host_.call_method(effect.value, "finalize")),
                            std::back_inserter(last_states));
        return tuple_expr({result, tuple_expr(exprs_of(last_states))});
      });
}

Module Exporter::finish() {
  Module module = passes::normalize_global_var(builder_.builder.finish());
  if (auto flaw = find_ill_formed(module)) {
    if (flaw->subject == "param") {
      flaw->message =
          "this uses a parameter that is not the module's; keep layers in attributes, an "
          "nn.ModuleList or an nn.ModuleDict, not in a plain list or dictionary";
    }
    throw Diagnostic(*flaw);
  }
  return module;
}

Value export_module(Arguments& a) {
  Host& host = Host::of(a);
  const Value spec = a.required("spec");
  const auto [names, specs] =
      script::table_in(spec, R"(a dictionary by method, such as {"forward": {"x": spec}})");
  Exporter exporter(host, a.self(), a.get("debug", false).to_bool());
  for (size_t i = 0; i < names.size(); ++i) exporter.add_method(names[i], specs[i]);
  Values results{host.modules.add(exporter.finish(), "export_tvm", host.place),
                 Value::list(map_each(exporter.parameters, [](const Part& part) {
                   return Value::tuple({part.name, part.value});
                 }))};
  if (a.get("allow_extern", false).to_bool()) results.push_back(Value::list({}));
  return Value::tuple(results);
}

Value make_tensor_spec(Arguments& a) {
  const Value shape = a.required("shape");
  if (!script::has_items(shape))
    shape.fail_expecting("a shape such as (2, 3), or (4,) for one axis");
  keep(a, "shape", Value::list(shape.to_items().to_vector()));
  keep(a, "dtype", a.required("dtype"));
  return {};
}

Value tensor_spec_text(Arguments& a) {
  const auto sizes = map_each(own(a, "shape").to_items(), [](const Value& size) {
    return size.is_string() ? std::string(size.to_text()) : cat(size.to<Scalar>());
  });
  return cat("Tensor([", join(sizes), "], '", own(a, "dtype").to<DType>(), "')");
}

// The dictionary says all that a ModuleSpec would.
Value from_raw(Arguments& a) {
  const Value spec = a.required("spec");
  a.required("module");
  return spec;
}

constexpr int builds = Member::Mutates | Member::BuildsIr;
constexpr Member of_module[] = {{"export_tvm", export_module, Member::BuildsIr}};
constexpr Member of_tensor[] = {{"__init__", make_tensor_spec, builds},
                                {"__repr__", tensor_spec_text}};
constexpr Member of_int[] = {{"__init__", [](Arguments& /*a*/) { return Value(); }},
                             {"__repr__", [](Arguments& /*a*/) { return Value("int"); }}};
constexpr Member of_object[] = {{"__init__",
                                 [](Arguments& a) {
                                   keep(a, "object_type", a.required("object_type"));
                                   return Value();
                                 },
                                 builds}};
constexpr Member of_whole[] = {{"from_raw", from_raw, Member::Static | Member::HoldsArguments}};

using python::type;

constexpr python::Namespace namespaces[] = {
    type("tvm.relax.frontend.nn.Module", of_module),
    python::module("tvm.relax.frontend.nn.spec"),
    type("tvm.relax.frontend.nn.spec.Tensor", of_tensor),
    type("tvm.relax.frontend.nn.spec.Int", of_int),
    type("tvm.relax.frontend.nn.spec.Object", of_object),
    type("tvm.relax.frontend.nn.spec.ModuleSpec", of_whole),
};

}  // namespace

python::Namespaces exporting() { return namespaces; }

}  // namespace relax::library::nn
