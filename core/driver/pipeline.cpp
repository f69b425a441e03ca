#include "core/driver/pipeline.h"

#include <functional>
#include <set>

#include "core/driver/pipeline/argument_writer.h"
#include "core/driver/pipeline/definitions.h"
#include "core/driver/pipeline/pass_arguments.h"
#include "core/driver/pipeline/pass_context.h"
#include "core/driver/pipeline/pass_names.h"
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

// What a module's text may call too.
bool is_script_function(std::string_view path) {
  return path.starts_with("R.") || path.starts_with("T.") || path.starts_with("np.") ||
         path.starts_with("math.");
}

Value read_var(Arguments& arguments) {
  const Name name = arguments.required("name_hint").to_string();
  return Expr{make_var(name, arguments.get("struct_info", object_sinfo()).to_sinfo())};
}

// What `get_pipeline` or a `required` list brings in has no place of its own in the text.
bool is_written_in(const Pass& whole, const Pass& step) {
  if (whole.transform) return whole.range == step.range;
  return std::ranges::any_of(whole.stages,
                             [&](const Pass& stage) { return is_written_in(stage, step); });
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
    if (statement.kind == Statement::Kind::With) return read_with(statement);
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
      unsupported("this is not supported in a pipeline, which lists passes, one to a line");
    for (const Value& item : evaluate(statement.value).to_items()) plan(to_pass(item), options);
  }

  void read_with(const Statement& statement) {
    const PassOptions options = read_options(statement.value);
    const ScopedValue context(context_, std::optional(pipeline.groups.size()));
    in_group({StepGroup::Kind::Context, "PassContext", writer_.arguments_of(options),
              statement.value->range},
             [&] { read(statement.body, options); });
  }

  void plan(const Pass& pass, const PassOptions& options) {
    const auto add_step = [&](const Pass& step, bool enabled) {
      if (pipeline.steps.size() >= limits::pipeline_passes) fail_too_long();
      Invocation invocation{.call = step.range.value_or(pipeline_start),
                            .arguments = writer_.arguments_of(step),
                            .own_pass = writer_.own_pass(step),
                            .setup = writer_.take_setup(),
                            .lacks = writer_.take_lacks(),
                            .group = group_,
                            .context = context_,
                            .is_enabled = enabled};
      pipeline.steps.push_back({step, options, std::move(invocation), is_written_in(pass, step)});
    };
    for_each_step(pass, options, add_step, [&](const Pass& whole, FunctionRef<void()> inside) {
      in_group({whole.given ? StepGroup::Kind::Pipeline : StepGroup::Kind::Sequential, whole.name,
                writer_.arguments_of(whole), whole.range.value_or(pipeline_start)},
               inside);
    });
  }

  // A group that gets no step is dropped.
  void in_group(StepGroup group, FunctionRef<void()> inside) {
    const size_t steps = pipeline.steps.size();
    group.parent = group_;
    const ScopedValue current(group_, std::optional(pipeline.groups.size()));
    pipeline.groups.push_back(std::move(group));
    inside();
    if (pipeline.steps.size() == steps) pipeline.groups.pop_back();
  }

  [[noreturn]] static void fail_too_long() {
    fail("the pipeline is past the limit of ", limits::pipeline_passes, " passes");
  }

  PassOptions read_options(const python::Node* context) {
    if (without_packages(callee_of(context)) != "PassContext")
      unsupported_at(
          context->range,
          "this `with` is not supported: no pass here reads a target, and a pipeline's only "
          "context is PassContext");
    Arguments arguments = arguments_of(context, "PassContext");
    return read_pass_context(arguments, defaults, pipeline.warnings);
  }

  // Any name may be a pass; using it tells.
  Value free_name(std::string_view name) override {
    if (is_reading_size() || name == "None" || name == "True" || name == "False")
      return Evaluator::free_name(name);
    if (const auto* defined = defaults.find<Object>(name); defined && !defined_pass(name))
      return defined;
    return script::Path{name};
  }

  // What a call gives, from its arguments.
  using Callee = std::function<Value(Arguments&)>;

  // All that a pipeline may call, besides what a module may. Fails for anything else.
  Callee callee_named(std::string_view path) {
    const std::string_view name = without_packages(path);
    // These hand a NumPy array to TVM. Here it is a constant either way.
    if (name == "nd.array" || name == "runtime.tensor")
      return [](Arguments& arguments) { return arguments.required("arr"); };
    if (name == "VDevice") return script::read_vdevice;
    if (name == "Var") return read_var;
    if (name == "PassContext")
      fail("PassContext goes in a `with`, with its passes indented below it");
    if (const Object* defined = defined_pass(path)) return [=](Arguments&) { return defined; };
    if (dpl::is_pattern_function(name))
      return [this, name](Arguments& arguments) { return read_pattern(name, arguments); };
    if (for_relay_ && name.ends_with(".get_global_var"))
      return [](Arguments& arguments) { return arguments.required("name"); };
    if (name == "Sequential")
      return [this](Arguments& arguments) { return read_sequential(arguments); };
    if (name == "zero_pipeline")
      return [this](Arguments& arguments) { return read_named_pipeline("zero", arguments); };
    if (name == "default_build_pipeline") {
      return
          [this](Arguments& arguments) { return read_named_pipeline("default_build", arguments); };
    }
    return [this, &record = record_named(path, for_relay_)](Arguments& arguments) {
      return new_pass([&] { return make_pass(record, read_arguments(record, arguments)); });
    };
  }

  // Before the arguments are read, so that a wrong name is the first error.
  void check_callee(std::string_view path) override {
    if (is_script_function(path)) return Evaluator::check_callee(path);
    callee_named(path);
  }

  Value call_path(Arguments& arguments) override {
    if (is_script_function(arguments.callee())) return Evaluator::call_path(arguments);
    return callee_named(arguments.callee())(arguments);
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

  Value read_pattern(std::string_view function, Arguments& arguments) {
    return dpl::call_pattern_function(
        function, arguments, *this,
        [&](std::unique_ptr<Object> made) { return keep(std::move(made)); });
  }

  Value read_sequential(Arguments& arguments) {
    return new_pass([&] {
      Pass sequential;
      for (const Value& stage : arguments.get("passes", script::Items{}).to_items())
        sequential.stages.push_back(to_pass(stage));
      sequential.opt_level = arguments.get("opt_level", 0).to_int();
      sequential.name = arguments.get("name", "sequential").to_string();
      sequential.required = strings_in(arguments.get("required", {}));
      arguments.optional("traceable");
      return sequential;
    });
  }

  // `zero_pipeline()` is `get_pipeline("zero")`.
  Value read_named_pipeline(std::string_view name, Arguments& arguments) {
    return new_pass([&] {
      PassArguments given = read_arguments(*find_pass("get_pipeline"), arguments);
      given.values["name"] = Name(name);
      return pass_named("get_pipeline", given);
    });
  }

  PassArguments read_arguments(const PassRecord& record, Arguments& arguments) {
    return read_pass_arguments(record, arguments, *this, [&](const Value& value) {
      return keep(std::make_unique<PassObject>(to_pass(value)));
    });
  }

  // The passes that `read` takes in count towards its size and depth.
  Value new_pass(FunctionRef<Pass()> read) {
    auto made = std::make_unique<PassObject>();
    const ScopedValue counting(made_, made.get());
    made->pass = read();
    return keep(std::move(made));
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
  ArgumentWriter writer_;
  std::optional<size_t> group_;
  std::optional<size_t> context_;
  std::vector<NamedPass> named_passes_;
  std::set<const Object*> used_;
  PassObject* made_ = nullptr;  // The one whose arguments are being read.
};

}  // namespace

Pipeline read_pipeline(std::string_view text, const Definitions& definitions, bool for_relay) {
  PipelineReader reader(definitions, for_relay);
  reader.read(python::parse_file(text, pipeline_start), reader.defaults);
  reader.warn_of_unlisted_passes();
  return std::move(reader.pipeline);
}

}  // namespace relax
