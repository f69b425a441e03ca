#pragma once

#include <functional>

#include "core/builder/builder.h"
#include "core/script/dialect.h"
#include "core/script/read/arguments.h"
#include "core/script/read/omitted_constants.h"
#include "core/support/scoped_map.h"

namespace relax::script {

// Works out what Python expressions mean, without running anything: it knows literals, arithmetic,
// the names in scope, and the functions of `R.`, `T.` and `I.`.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  Value evaluate(const python::Node* node);
  // As the builder's, but an error in a nested call is placed at that call.
  Expr normalize(Expr expr);
  Arguments arguments_of(const python::Node* call, std::string_view callee);
  // The dotted name that `node` is, such as "T.grid"; empty if it is something else.
  std::string path_of(const python::Node* node) const;
  // The same for what `node` calls.
  std::string callee_of(const python::Node* node) const;
  // Whether that is `path`, which every dialect must spell alike.
  bool calls(const python::Node* node, std::string_view path) const;

  // Binds a name, or a tuple of them. `define` may turn each value into what its name stands for.
  void assign(const python::Node* target, const Value& value,
              FunctionRef<Value(std::string_view name, const Value&)> define);
  void assign(const python::Node* target, const Value& value);

  // Reads `n = T.int64()` and `m, n = T.int32(), T.int32()`. False if `statement` is something
  // else. Unless they are local, these are the sizes that the function's heading mentions.
  bool declare_sizes(const python::Statement& statement, bool are_local = false);
  // Reads `n = TypeVar("n")`, `n = T.dynamic("n")` and the brackets of `def f[n](...)`, after which
  // each function that mentions `n` has a size of that name. False if `statement` is none of these.
  bool declare_type_vars(const python::Statement& statement);
  // A size: an integer, an expression, or one in quotes. Names in quotes declare themselves.
  Scalar to_size(const Value& value, DType dtype = dtypes::int64);
  Scalars to_shape(const Value& value);
  // A lambda over new variables, of `dtypes` in turn.
  IndexMap to_index_map(const Value& value, List<DType> dtypes = {dtypes::int64});

  // While the result lives, text may be read many times over, so its depth and its total are capped.
  [[nodiscard]] ScopedValue<unsigned> expanding();
  void count_expanded(size_t values);

  // Reads the statements of a macro into the function that calls it, and gives what it returns.
  std::function<Value(python::Statements, const python::Node* call)> read_macro_body;
  std::vector<std::unique_ptr<const Object>> macros;
  ScopedMap<std::string_view, Value> names;
  ScopedMap<std::string_view, Scalar> size_vars;
  // Why a name that was defined is out of scope now.
  HashMap<std::string_view, std::string_view> out_of_scope;
  // The name that the value being evaluated is about to get, for buffers and variables to take.
  std::string_view assigned_name;
  // What a bare integer is: int64 in Relax, int32 in a kernel.
  DType whole_dtype = dtypes::int64;
  Dialect dialect = Dialect::V0_25;
  // Where this is set, a Relax function's values are listed here, and its annotations are believed.
  std::vector<WrittenValue>* draft = nullptr;
  Attrs global_infos;
  Builder builder;

  static constexpr std::string_view object_call = "this object";

 protected:
  // What is done to an Object, as the callee of `arguments` names it: a method, an operator, "[]"
  // or `object_call`.
  virtual Value use_object(const Value& owner, Arguments& arguments);
  bool is_reading_size() const { return quoted_size_dtype_.has_value(); }
  // Rejects a callee before its arguments can be blamed.
  virtual void check_callee(std::string_view path);
  virtual Value call_path(Arguments& arguments);
  // What a name that is not in scope means.
  virtual Value free_name(std::string_view name);

 private:
  Value operate_on_object(const Value& owner, std::string_view symbol, std::vector<Value> others);
  Value evaluate_unlocated(const python::Node* node);
  Value call_value(const Value& callee, Arguments& arguments) const;
  void bind_operands(Expr expr);
  Value operand(const python::Node* node);
  Value let_expression(const python::Node* call);
  Value call(const python::Node* node);
  Value subscript(const python::Node* node);
  Value index_buffer(Buffer buffer, const python::Node* index);
  void comprehend(const python::Node* item, python::Nodes clauses, std::vector<Value>& values);
  Value dictionary(const python::Node* node);
  std::vector<Value> items(python::Nodes nodes);

  std::optional<DType> quoted_size_dtype_;       // Set while a size in quotes is being read.
  HashMap<std::string_view, Scalar> type_vars_;  // Each function has its own copy.
  bool in_lambda_ = false;
  unsigned expansion_depth_ = 0;
  size_t expanded_values_ = 0;
  HashMap<Expr, SourceRange> places_;  // Of what has not been inferred yet.
};

// Python's operators, on numbers, scalar expressions and Relax values.
Value apply_unary(std::string_view symbol, const Value& operand);
Value apply_binary(std::string_view symbol, const Value& left, const Value& right, DType whole);

Value read_member(Evaluator& evaluator, const Value& owner, std::string_view member);
Value call_method(Evaluator& evaluator, const Value& owner, Arguments& arguments);

// The items of a list, a tuple or a Relax tuple; fails for anything else.
List<Value> sequence_in(const Value& value);
// `sequence[start:stop:step]`, where each of the three `bounds` may be None.
Value slice_of(const Value& sequence, const std::vector<Value>& bounds);

// Python's own functions, such as `len` and `range`.
bool is_python_builtin(std::string_view name);
Value call_python_builtin(Evaluator& evaluator, Arguments& arguments);

// As Python's `float`, which also reads "inf" and "nan".
double float_from(const Value& value);

// The functions of `T.` and of `R.`. Each gives nothing for a name that it does not have.
std::optional<Value> call_tir_builtin(Evaluator& evaluator, Arguments& arguments);
std::optional<Value> call_relax_builtin(Evaluator& evaluator, Arguments& arguments);
std::optional<Expr> call_operator(Evaluator& evaluator, std::string_view name,
                                  Arguments& arguments);

// A buffer from the arguments that T.Buffer, T.match_buffer and their kin share, from `shape` on.
Buffer read_buffer(Evaluator& evaluator, Arguments& arguments, Name default_scope = "global");

}  // namespace relax::script
