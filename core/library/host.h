// The interpreter with all of our library: it runs a script, and then perhaps a pipeline, and keeps
// what they did.
#pragma once

#include "core/library/modules.h"
#include "core/library/transcript.h"
#include "core/script/pasted/excerpt.h"
#include "core/script/read/evaluator.h"

namespace relax::library {

class BlockBuilder;
struct PatternGraph;
namespace te {
struct Graph;
}

class Host final : public script::Evaluator {
 public:
  explicit Host(const Definitions& definitions);
  static Host& of(const Arguments& arguments) { return static_cast<Host&>(arguments.python); }

  // Nothing is thrown: what goes wrong is in the transcript. The texts must outlive this.
  void run_script(const script::Excerpt& code);
  // Gives the stage that it leaves `mod` at. It may skip nothing, so its mistakes are thrown.
  const Stage& run_pipeline(std::string_view text, const Stage& input,
                            std::vector<Diagnostic>& warnings);
  // Runs the text of a string, as `from_source` does, and gives the last thing that it defines.
  Value run_source(const Value& given);

  bool is_only_a_module() const { return is_only_a_module_; }
  bool in_pipeline() const { return pipeline_input_ != nullptr; }
  bool is_for_relay() const { return in_pipeline() && pipeline_input_->state.index() == 1; }
  // A module, or what would be one had skipped code not changed it. Null for anything else.
  static ModuleObject* module_in(const Value& value);
  // Fails unless `value` is one. See Modules::take_from.
  const Module& contents_of(const Value& value);
  Value apply(const Pass& pass, ModuleObject& module, bool is_build = false);
  void warn(Diagnostic warning);
  // From here on, what the script shows may not be what it would show in TVM.
  void note_fault(const Diagnostic& fault);
  // Lists a module or a function, or the text that `script()` gave of one. False for anything else.
  bool show(const Value& value);
  void note_script_text(const Value& text, const Value& of);
  void add_lone_function(Name name, Expr function);
  void use_builder(BlockBuilder* builder);
  // The line that is running, where that is one of the module's text.
  Origins origins_here() const {
    return place.source == Source::Module ? Origins(place) : Origins();
  }
  // Calls a pass or a callback of the script's, of which nothing may be skipped.
  Value call_for_pass(const Value& function, Values arguments);

  Value define_module(const python::Statement& definition, FunctionRef<Module()> read) override;
  Value define_function(const python::Statement& def, FunctionRef<Expr()> read) override;
  Value define_rewriter(const python::Statement& definition, FunctionRef<Module()> read) override;
  Value undefined_name(std::string_view name) override;
  Value missing_member(const python::Path& owner, std::string_view name) override;
  Value call_path(const python::Path& path, Arguments& arguments) override;
  Value skip_call(python::Unknown& cause, Arguments& arguments) override;
  std::optional<python::Statements> choose_blindly(const python::Statement& branch,
                                                   python::Unknown& cause) override;
  void on_print(const Values& values, std::string_view text) override;
  void on_skip(const python::Statement& statement, python::Unknown& cause) override;
  void on_unknown_ir(const python::NeedsUnknown& error) override;
  void on_import(std::string_view path) override { imports.push_back(path); }
  void on_function(python::Function& function) override { functions_.push_back(&function); }
  void on_assign(std::string_view name, const Value& value) override;
  void on_expression(const python::Statement& statement, const Value& value) override;
  void around(const python::Statement& statement, FunctionRef<void()> run) override;

  std::vector<python::Statements> texts;  // The script, and then the pipeline.
  History history{*this};
  Modules modules{history};
  Transcript transcript;
  std::vector<Surroundings> outer_surroundings;  // Of each `with` that is open.
  HashSet<const Object*> used_passes;
  BlockBuilder* block_builder = nullptr;  // The current one.
  te::Graph* tensor_graph = nullptr;
  std::vector<std::string_view> imports;
  PatternGraph* pattern_graph = nullptr;  // Of the PatternContext that is open.

 private:
  struct NamedPass {
    std::string_view name;
    const Object* pass;
    SourceRange range;
  };

  Input read_input(Input input, FunctionRef<void()> read);
  void add_output(Output output);
  void note_if_not_shown(const python::Statement& statement, const python::Unknown& cause);
  void pass_over(const Diagnostic& error, std::string_view text);
  std::optional<Value> bare_name(std::string_view name);
  void warn_of_unused_passes();
  void explore(python::Statements script);
  void call_unasked(python::Function& function);

  const Definitions& definitions_;
  Arena syntax_;
  const script::Excerpt* code_ = nullptr;
  python::Placing placing_;
  bool is_only_a_module_ = false;
  const Stage* pipeline_input_ = nullptr;
  std::vector<Diagnostic>* warnings_ = &transcript.notes;
  Value latest_definition_;
  std::vector<python::Function*> functions_;
  std::vector<NamedPass> named_passes_;
  HashSet<const python::Statement*> skipped_;
  python::Unknown* printed_unknown_ = nullptr;  // By the statement that is running.
  // What `script()` has given: where each text starts, its size, and what it is of.
  HashMap<const char*, std::pair<size_t, Value>> script_texts_;
};

// Whether a block holds a function or a class with one of TVMScript's decorators.
bool holds_tvmscript(python::Statements block);

}  // namespace relax::library
