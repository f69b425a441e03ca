// A pass and its arguments as Python, for a script that repeats a run on TVM.
#pragma once

#include <map>

#include "core/analysis/patterns/pattern.h"
#include "core/library/invocation.h"
#include "core/passes/table.h"

namespace relax {

namespace python {
class Scope;
struct Instance;
}  // namespace python

namespace library {
class Host;
struct PassInstance;
struct PythonPass;
}  // namespace library

// An object that is one of TVM's own, such as a back end's check, derives from this too.
struct NamedInTvm {
  virtual ~NamedInTvm() = default;

  std::string package;     // To be imported first.
  std::string expression;  // From `tvm.` on.
};

// Arguments are written from values and not from the user's text, in which Python would also run what
// we never evaluate. Of that text, only definitions that have been vetted go into a script.
class ArgumentWriter {
 public:
  explicit ArgumentWriter(library::Host& host) : host_(&host) {}

  // All but the places and the groups.
  Invocation invocation_of(const Pass& pass);

  // In primitive_writer.cpp. `is_first` says that the schedule starts with these.
  Invocation invocation_of(std::span<const schedule::Instruction> instructions, bool is_first);
  std::vector<WrittenArgument> arguments_of(const Pass& pass);
  std::vector<WrittenArgument> arguments_of(const PassOptions& options);

 private:
  // An address, and a length where a slice may start at the same one.
  struct Identity {
    Identity(const void* address, size_t length = 0) : address(address), length(length) {}
    auto operator<=>(const Identity&) const = default;

    const void* address;
    size_t length;
  };

  // Python for a pass that has no record. Empty for one that has, or that a program defined.
  std::string own_pass(const Pass& pass);
  std::string write(const script::Value& value);

  std::string write_expr(const script::Value& value, Expr expr);
  std::string write_pass(const Pass& pass);
  std::string write_pattern(dpl::Pattern pattern);
  // A name lets a short text stand for a great deal, many times over, so what `write` gives for
  // `identity` gets a variable if it is long.
  std::string once(Identity identity, FunctionRef<std::string()> write);
  std::string define(Identity identity, std::string_view stem, SetupStatement statement);
  std::string lacking(std::string what);
  // Keeps the step out of a copied script. A step that mentions what that one defined is kept out too.
  void withhold(std::string reason);
  std::string mention(const std::string& name);

  // In definition_writer.cpp.
  std::string write_python_pass(const Pass& pass, const library::PythonPass& own);
  std::string write_pass_instance(const python::Instance& instance,
                                  const library::PassInstance& made);
  std::string write_whole(const script::Value& value);
  std::string write_function(const script::Value& value);
  std::string write_name(std::string_view name, const script::Value& value);
  void write_needs(const python::Statement& definition, python::Scope& scope);

  library::Host* host_;
  std::map<std::string, script::Value> script_names_;
  std::map<std::string, std::string> withheld_names_;  // With the reason for each.
  std::string withheld_;
  bool may_make_kernels_ = false;

  std::map<Identity, std::string> variables_;
  std::map<std::string_view, size_t> counts_;  // By stem.
  std::vector<SetupStatement> setup_;
  std::vector<std::string> lacks_;
};

}  // namespace relax
