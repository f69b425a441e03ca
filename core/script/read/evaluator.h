#pragma once

#include <functional>

#include "core/builder/builder.h"
#include "core/python/interpreter.h"
#include "core/script/dialect.h"
#include "core/script/read/omitted_constants.h"
#include "core/script/read/value.h"

namespace relax::script {

class Evaluator;

// The names of TVMScript, which end with their block.
class ReaderScope : public python::Scope {
 public:
  ReaderScope(Evaluator& evaluator, std::shared_ptr<Scope> outer)
      : Scope(std::move(outer)), evaluator_(evaluator) {}
  const Value* find(std::string_view name) override;
  void set(std::string_view name, const Value& value) override { names.set(name, value); }
  bool is_symbolic() const override { return true; }

  ScopedMap<std::string_view, Value> names;

 private:
  Evaluator& evaluator_;
  Value size_;  // What `find` last made of a SizeModel.
};

// What belongs to the module that is being read.
struct Reading {
  std::shared_ptr<ReaderScope> reader_scope;  // Null in plain Python.
  ScopedMap<std::string_view, Scalar> size_vars;
  // Why a name that was defined is out of scope now.
  HashMap<std::string_view, std::string_view> out_of_scope;
  // The name that the value being evaluated is about to get, for buffers and variables to take.
  std::string_view assigned_name;
  // What a bare integer is: int64 in Relax, int32 in a kernel.
  DType whole_dtype = dtypes::int64;
  // Reads the statements of a macro into the function that calls it, and gives what it returns.
  std::function<Value(python::Statements, const python::Node* call)> read_macro_body;
  // The functions of `T.` that add to the kernel. Nothing for any other.
  std::function<std::optional<Value>(Arguments&)> call_in_kernel;
  // Where this is set, a Relax function's values are listed here, and its annotations are believed.
  std::vector<WrittenValue>* draft = nullptr;
  Attrs global_infos;
  Builder builder;
};

// The interpreter with the IR's nodes as values, and the functions of `R.`, `T.` and `I.`. The readers
// take TVMScript's statements themselves, and ask it for their expressions.
class Evaluator : public python::Interpreter, public Reading {
 public:
  explicit Evaluator(std::vector<python::Namespaces> libraries = {});
  static Evaluator& of(const Arguments& arguments) {
    return static_cast<Evaluator&>(arguments.python);
  }

  // Runs `read` on a new Reading, whose names stand inside `outer`.
  void reading(std::shared_ptr<python::Scope> outer, FunctionRef<void()> read);
  ScopedMap<std::string_view, Value>& names() const { return reader_scope->names; }
  // Where operands are bound: in the function that TVMScript or a BlockBuilder is writing.
  Builder& open_builder() { return python_builder && !reader_scope ? *python_builder : builder; }

  // As the builder's, but an error in a nested call is placed at that call.
  Expr normalize(Expr expr);
  // With the keywords spelled as in 0.25.
  Arguments builtin_arguments(const python::Node* call, std::string_view callee);
  // The name in 0.25 of the module's member that `node` is, such as "T.grid", or a name that no scope
  // has, such as "range". Empty if it is something else.
  std::string_view path_of(const python::Node* node);
  // The same for what `node` calls.
  std::string_view callee_of(const python::Node* node);
  // Whether that is `path`, which every dialect must spell alike.
  bool calls(const python::Node* node, std::string_view path);
  // A dictionary of annotations, with the keys spelled as in 0.25.
  Attrs to_annotations(const Value& value) const;

  // Binds a name, or a tuple of them. `define` turns each value into what its name stands for.
  void define_names(const python::Node* target, const Value& value,
                    FunctionRef<Value(std::string_view name, const Value&)> define);

  // Reads `n = T.int64()` and `m, n = T.int32(), T.int32()`. False if `statement` is something
  // else. Unless they are local, these are the sizes that the function's heading mentions.
  bool declare_sizes(const python::Statement& statement, bool are_local = false);
  // Reads the brackets of `def f[n](...)`.
  void declare_type_vars(const python::Statement& def);
  // A size: an integer, an expression, or one in quotes. Names in quotes declare themselves.
  Scalar to_size(const Value& value, DType dtype = dtypes::int64);
  Scalars to_shape(const Value& value);
  // A function's results over new variables, of `dtypes` in turn.
  IndexMap to_index_map(const Value& value, List<DType> dtypes = {dtypes::int64});

  // What a subclass makes of what TVMScript defines. `read` throws where that has a mistake.
  virtual Value define_module(const python::Statement& definition, FunctionRef<Module()> read) = 0;
  virtual Value define_function(const python::Statement& def, FunctionRef<Expr()> read) = 0;
  virtual Value define_rewriter(const python::Statement& definition,
                                FunctionRef<Module()> read) = 0;

  Value undefined_name(std::string_view name) override;
  Value missing_member(const python::Path& owner, std::string_view name) override;
  Value call_path(const python::Path& path, Arguments& arguments) override;
  std::optional<Value> call_as_written(const Value& callee, const python::Node* call) override;
  std::optional<Value> define_as_written(const python::Statement& definition,
                                         const Value& decorator) override;
  void on_handle(const Value& value) override;

  Dialect dialect = Dialect::V0_25;
  std::vector<Diagnostic> notes;  // From reading.
  Builder* python_builder = nullptr;

 private:
  // Of an expression that has not been inferred yet, and so has no limits of its own.
  struct Unbound {
    std::optional<SourceRange> range;
    unsigned depth = 1;
    size_t nodes = 1;
  };

  Unbound measure(Expr expr, unsigned above);
  void bind_operands(Expr expr);
  void respell(Arguments& arguments) const;
  Value call_builtin(Arguments& arguments);

  HashMap<Expr, Unbound> unbound_;
};

// An Evaluator for text that defines one module at most, and does nothing with it.
class PlainEvaluator : public Evaluator {
 public:
  Value define_module(const python::Statement& definition, FunctionRef<Module()> read) override;
  Value define_function(const python::Statement& def, FunctionRef<Expr()> read) override;
  Value define_rewriter(const python::Statement& definition, FunctionRef<Module()> read) override;

  std::optional<Module> module;
};

// Python's operators, where an operand is a scalar expression or a Relax value.
Value apply_binary(std::string_view symbol, const Value& left, const Value& right, DType whole);

// The functions of `T.` and of `R.`. Each gives nothing for a name that it does not have.
std::optional<Value> call_tir_builtin(Evaluator& evaluator, Arguments& arguments);
std::optional<Value> call_relax_builtin(Evaluator& evaluator, Arguments& arguments);
std::optional<Expr> call_operator(Evaluator& evaluator, std::string_view name,
                                  Arguments& arguments);

// A buffer from the arguments that T.Buffer, T.match_buffer and their kin share, from `shape` on.
Buffer read_buffer(Evaluator& evaluator, Arguments& arguments, Name default_scope = "global");

}  // namespace relax::script
