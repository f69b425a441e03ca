#include "core/driver/pipeline.h"

#include <set>

#include "core/driver/definitions.h"
#include "core/passes/left_out.h"
#include "core/passes/parameters/parameters.h"
#include "core/passes/table.h"
#include "core/script/patterns/language.h"
#include "core/script/read/devices.h"
#include "core/script/read/evaluator.h"
#include "core/support/limits.h"

namespace relax {
namespace {

using python::Statement;
using script::Arguments;
using script::Value;

constexpr SourceRange pipeline_start{.source = Source::Pipeline};

// `tvm.relax.transform.FuseOps` is `FuseOps`.
std::string_view without_packages(std::string_view path) {
  for (const std::string_view package :
       {"tvm.", "relax.", "relay.", "ir.", "transform.", "pipeline."}) {
    if (path.starts_with(package)) path.remove_prefix(package.size());
  }
  return path;
}

std::vector<std::string_view> relay_pass_names() {
  std::vector<std::string_view> names;
  for (const PassRecord& record : all_passes()) {
    if (record.run_on_relay) names.push_back(record.name);
  }
  return names;
}

// Relay had dozens of passes, some under the names of Relax's.
[[noreturn]] void fail_on_relay_pass(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('.') + 1);
  const std::string hint = did_you_mean(name, relay_pass_names());
  fail("the pass ", name, " is not supported for Relay",
       hint.empty() ? "; " + relay_passes_hint() : hint);
}

// `zero_pipeline()` is `get_pipeline("zero")`. Empty for any other function.
std::string_view pipeline_made_by(std::string_view function) {
  if (function == "zero_pipeline") return "zero";
  return function == "default_build_pipeline" ? "default_build" : "";
}

// What a module's text may call too.
bool is_script_function(std::string_view path) {
  return path.starts_with("R.") || path.starts_with("T.") || path.starts_with("np.") ||
         path.starts_with("math.");
}

// These hand a NumPy array to TVM. Here it is a constant either way.
bool wraps_array(std::string_view name) { return name == "nd.array" || name == "runtime.tensor"; }

std::vector<std::string_view> pass_names() {
  return map_each(all_passes(), [](const PassRecord& record) { return record.name; });
}

[[noreturn]] void fail_on_unknown_pass(std::string_view name) {
  refuse_if_left_out(name);
  if (name == "build" || name == "compile" || name == "get_default_pipeline") {
    fail(name, " is not supported in a pipeline, since there is no target here; ",
         R"(get_pipeline("default_build") has the passes that need none)");
  }
  if (name.starts_with("is_") || name.starts_with("make_") || name.starts_with("wild")) {
    fail("the pattern ", name, " is not supported",
         did_you_mean(name, dpl::pattern_function_names()));
  }
  if (name.ends_with("StructInfo") && !name.starts_with("Update"))
    fail(name, R"( is not supported; write a type as TVMScript does: R.Tensor((2, 8), "float32"))");
  if (name.find("get_pattern") != std::string_view::npos)
    fail(name, " is not supported, as no library's patterns are here; list (name, pattern) pairs");
  if (name == "help") fail("help is not supported; relax-opt --list-passes gives the arguments");
  if (name.find('.') != std::string_view::npos)
    fail(name, " is not supported; list the passes to run");
  auto names = pass_names();
  names.insert(names.end(), {"Sequential", "PassContext"});
  const std::string hint = did_you_mean(name, names);
  fail("there is no pass named ", name, hint.empty() ? "; the passes are " + join(names) : hint);
}

void check_config(const Value& config) {
  const std::vector<std::string_view> known{
      "relax.FuseOps.max_depth", "relax.transform.apply_legalize_ops",
      "relax.backend.use_cuda_graph", "relax.lift_transform_params.consume_params",
      "relax.fallback_device_type"};
  for (const NamedAttr& entry : config.to_attrs()) {
    if (entry.name.starts_with("tirx.") || entry.name.starts_with("s_tir."))
      continue;  // No Relax pass reads them.
    if (!contains(known, entry.name)) {
      fail_at(config.range, "there is no option ", string_literal(entry.name),
              did_you_mean(entry.name, known));
    }
    if (!entry.value.as<int64_t>() && !entry.value.as<bool>())
      fail_at(config.range, entry.name, " must be an integer or a bool");
  }
}

void check_argument(PassParameter::Type type, const Value& value) {
  using Type = PassParameter::Type;
  if (type == Type::Bool) value.to_bool();
  if (type == Type::Int) value.to_int();
  if (type == Type::String) value.to_string();
  if (type == Type::Strings) strings_in(value);
  if (type == Type::Callback && (value.as<Name>() || value.as<script::Items>()))
    fail_at(value.range,
            "it takes a callback; to leave that out, give the later arguments by name");
  if (type == Type::Callback && !value.as<const Object*>() && !value.as<script::Dict>())
    fail_at(value.range, "Python callbacks are not supported");
  if (type == Type::StructInfoTable && !value.as_object<passes::ParamTypeCallback>()) {
    const auto* table = value.as<script::Dict>();
    if (!table)
      value.fail_expecting(
          R"(a table by parameter name, such as {"x": R.Tensor((2, 8), "float32")})");
    for (const Value& sinfo : table->values) sinfo.to_sinfo();
  }
}

class PipelineReader : script::Evaluator {
 public:
  PipelineReader(const Definitions& definitions, bool for_relay)
      : defaults{.definitions = &definitions}, for_relay_(for_relay) {}

  const PassOptions defaults;
  Pipeline pipeline;

  void read(python::Statements statements, const PassOptions& options) {
    for (const Statement* statement : statements) {
      located(statement->range, [&] { read_statement(*statement, options); });
    }
  }

  void warn_of_unlisted_passes() {
    for (const auto& [name, pass, range] : named_passes_) {
      if (used_.contains(pass)) continue;
      pipeline.warnings.emplace_back(
          Severity::Warning, range,
          cat(name, " is defined but never runs; write `", name, "` on a line of its own"));
    }
  }

 private:
  void read_statement(const Statement& statement, const PassOptions& options) {
    if (statement.does_nothing()) return;
    if (statement.kind == Statement::Kind::With)
      return read(statement.body, read_options(statement.value));
    if (statement.kind == Statement::Kind::Assign && statement.name.empty()) {
      const Value value = evaluate(statement.value);
      if (statement.target->kind == python::Node::Kind::Name && value.as_object<PassObject>())
        named_passes_.push_back(
            {statement.target->text, value.as_object<Object>(), statement.range});
      return assign(statement.target, value);
    }
    if (statement.kind == Statement::Kind::Def)
      return names.set(statement.name, read_definition(*this, statement));
    if (statement.kind == Statement::Kind::Class) {
      const Value rewriter = keep(read_rewriter(*this, statement));
      named_passes_.push_back({statement.name, rewriter.as_object<Object>(), statement.range});
      return names.set(statement.name, rewriter);
    }
    if (statement.kind != Statement::Kind::Expression)
      fail("this is not supported in a pipeline, which lists passes, one to a line");
    for (const Value& item : evaluate(statement.value).to_items()) plan(to_pass(item), options);
  }

  void plan(const Pass& pass, const PassOptions& options) {
    for_each_step(pass, options, [&](const Pass& step, bool enabled) {
      if (pipeline.steps.size() >= limits::pipeline_passes) fail_too_long();
      pipeline.steps.push_back({step, options, enabled, value_or(idle_, step.name)});
    });
  }

  [[noreturn]] static void fail_too_long() {
    fail("the pipeline is past the limit of ", limits::pipeline_passes, " passes");
  }

  // Any name may be in it, so only one that is close to a pass's is taken for a slip.
  std::vector<std::string> read_pass_list(const Value& list) {
    std::vector<std::string> listed = strings_in(list);
    for (const std::string& name : listed) {
      if (find_pass(name) || defined_pass(name)) continue;
      const std::string hint = did_you_mean(without_packages(name), pass_names());
      if (hint.empty()) continue;
      pipeline.warnings.emplace_back(Severity::Warning, list.range,
                                     cat("no pass is named ", string_literal(name), hint));
    }
    return listed;
  }

  PassOptions read_options(const python::Node* context) {
    if (without_packages(callee_of(context)) != "PassContext")
      fail_at(context->range,
              "this `with` is not supported: no pass here reads a target, and a pipeline's only "
              "context is PassContext");
    Arguments arguments = arguments_of(context, "PassContext");
    PassOptions options = defaults;
    options.opt_level = arguments.get("opt_level", options.opt_level).to_int();
    options.required_passes = read_pass_list(arguments.get("required_pass", {}));
    options.disabled_passes = read_pass_list(arguments.get("disabled_pass", {}));
    if (const Value instruments = arguments.get("instruments", script::Items{});
        !instruments.to_items().empty()) {
      fail_at(instruments.range,
              "instruments are not supported; every step is kept and can be printed anyway");
    }
    const Value config = arguments.get("config", {});
    check_config(config);
    options.config = config.to_attrs();
    arguments.finish();
    return options;
  }

  // Any name may be a pass; using it tells.
  Value free_name(std::string_view name) override {
    if (is_reading_size() || name == "None" || name == "True" || name == "False")
      return Evaluator::free_name(name);
    if (const auto* defined = defaults.find<Object>(name); defined && !defined_pass(name))
      return defined;
    return script::Path{name};
  }

  void check_callee(std::string_view path) override {
    if (is_script_function(path)) return Evaluator::check_callee(path);
    const std::string_view name = without_packages(path);
    if (name == "VDevice" || name == "Var" || wraps_array(name) || dpl::is_pattern_function(name))
      return;
    if (name == "PassContext")
      fail("PassContext goes in a `with`, with its passes indented below it");
    if (name == "Sequential" || defined_pass(path) || !pipeline_made_by(name).empty()) return;
    if (for_relay_ && name.ends_with(".get_global_var")) return;
    const PassRecord* record = find_pass(name);
    const bool says_relay = path.starts_with("relay.") || path.starts_with("tvm.relay.");
    if (record ? says_relay && !record->run_on_relay : says_relay || for_relay_)
      fail_on_relay_pass(name);
    if (!record) fail_on_unknown_pass(name);
  }

  Value call_path(Arguments& arguments) override {
    if (is_script_function(arguments.callee())) return Evaluator::call_path(arguments);
    const std::string_view callee = without_packages(arguments.callee());
    if (wraps_array(callee)) return arguments.required("arr");
    if (callee == "VDevice") return script::read_vdevice(arguments);
    if (callee == "Var") {
      const Name name = arguments.required("name_hint").to_string();
      return Expr{make_var(name, arguments.get("struct_info", object_sinfo()).to_sinfo())};
    }
    if (const Object* defined = defined_pass(arguments.callee())) return defined;
    if (dpl::is_pattern_function(callee)) {
      return dpl::call_pattern_function(
          callee, arguments, *this,
          [&](std::unique_ptr<Object> made) { return keep(std::move(made)); });
    }
    if (arguments.callee().ends_with(".get_global_var")) return arguments.required("name");
    const PassRecord* record = find_pass(callee);
    if (record) idle_[record->name] = record->idle;
    auto made = std::make_unique<PassObject>();
    const ScopedValue counting(made_, made.get());
    if (const auto name = pipeline_made_by(callee); !name.empty()) {
      PassArguments given = read_arguments(*find_pass("get_pipeline"), arguments);
      given.values["name"] = Name(name);
      made->pass = pass_named("get_pipeline", given);
    } else {
      made->pass = record ? make_pass(*record, read_arguments(*record, arguments))
                          : read_sequential(arguments);
    }
    return keep(std::move(made));
  }

  Value use_object(const Value& owner, Arguments& arguments) override {
    if (owner.as_object<PassObject>()) {
      const std::vector<Value> others = Arguments(arguments).rest();
      // Empty parentheses are optional after any pass.
      if (arguments.callee() == object_call && others.empty()) return owner;
      used_.insert(owner.as_object<Object>());
      for (const Value& other : others) used_.insert(other.as_object<Object>());
    }
    auto derived = derive_object(*this, owner, arguments);
    return derived ? keep(std::move(derived)) : Evaluator::use_object(owner, arguments);
  }

  const Object* defined_pass(std::string_view name) const {
    return defaults.find<PassObject>(name);
  }

  Pass read_sequential(Arguments& arguments) {
    Pass sequential;
    for (const Value& stage : arguments.get("passes", script::Items{}).to_items())
      sequential.stages.push_back(to_pass(stage));
    sequential.opt_level = arguments.get("opt_level", 0).to_int();
    sequential.name = arguments.get("name", "sequential").to_string();
    sequential.required = strings_in(arguments.get("required", {}));
    arguments.optional("traceable");
    return sequential;
  }

  PassArguments read_arguments(const PassRecord& record, Arguments& arguments) {
    PassArguments read;
    for (const PassParameter& parameter : record.parameters) {
      const auto given = parameter.fallback.empty() ? arguments.required(parameter.name)
                                                    : arguments.given(parameter.name);
      if (!given) continue;
      Value& value = read.values[parameter.name] = *given;
      if (value.is_none() && parameter.fallback == "None") continue;
      if (parameter.type == PassParameter::Type::Pass) {
        value = keep(std::make_unique<PassObject>(to_pass(value)));
      }
      if (parameter.type == PassParameter::Type::IndexMaps) value = with_index_maps(value);
      try {
        check_argument(parameter.type, value);
      } catch (Diagnostic& error) {
        error.message = cat("bad ", parameter.name, " for ", record.name, ": ", error.message);
        throw;
      }
    }
    return read;
  }

  Value with_index_maps(const Value& value) {
    const auto each = [&](List<Value> values) {
      return map_each(values, [&](const Value& item) { return with_index_maps(item); });
    };
    Value read = value;
    if (value.as<script::Lambda>()) read = to_index_map(value);
    if (const auto* list = value.as<script::Items>())
      read = script::Items{each(list->values), list->is_list};
    if (const auto* table = value.as<script::Dict>())
      read = script::Dict{table->keys, each(table->values)};
    read.range = value.range;
    return read;
  }

  // A bare name is a pass with its default arguments.
  Pass to_pass(const Value& value) {
    return located(value.range, [&] {
      Value made = value;
      if (const auto* path = value.as<script::Path>()) {
        check_callee(path->text);
        Arguments none(path->text, {}, {});
        made = call_path(none);
      }
      const auto* object = made.as_object<PassObject>();
      if (!object) value.fail_expecting("a pass, such as FuseOps()");
      used_.insert(object);
      if (made_) {
        made_->size += object->size;
        made_->depth = std::max(made_->depth, object->depth + 1);
        if (made_->size > limits::pipeline_passes) fail_too_long();
      }
      if (object->depth > limits::pass_nesting)
        fail("passes are nested deeper than the limit of ", limits::pass_nesting, " levels");
      Pass placed = object->pass;
      placed.range = value.range;
      return placed;
    });
  }

  Value keep(std::unique_ptr<Object> object) {
    return static_cast<const Object*>(pipeline.objects.emplace_back(std::move(object)).get());
  }

  struct NamedPass {
    std::string_view name;
    const Object* pass;
    SourceRange range;
  };

  bool for_relay_;
  std::vector<NamedPass> named_passes_;
  std::set<const Object*> used_;
  std::map<std::string_view, std::string_view> idle_;  // Of the passes that the text names.
  PassObject* made_ = nullptr;                         // The one whose arguments are being read.
};

}  // namespace

std::string relay_passes_hint() { return "the passes for Relay are " + join(relay_pass_names()); }

Pipeline read_pipeline(std::string_view text, const Definitions& definitions, bool for_relay) {
  PipelineReader reader(definitions, for_relay);
  reader.read(python::parse_file(text, pipeline_start), reader.defaults);
  reader.warn_of_unlisted_passes();
  return std::move(reader.pipeline);
}

}  // namespace relax
