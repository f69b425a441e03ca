// TVM as Python sees it, beyond what TVMScript needs: one table for each file.
#pragma once

#include "core/library/host.h"

namespace relax::library {

using python::Member;

std::vector<python::Namespaces> library_namespaces();

python::Namespaces ir_module();
python::Namespaces showing();
python::Namespaces transform();
python::Namespaces rewriters();
python::Namespaces patterns();
python::Namespaces testing();
python::Namespaces block_builder();
python::Namespaces relax_members();
python::Namespaces relax_constructors();
python::Namespaces tir_members();
python::Namespaces analyses();
python::Namespaces analyzer();
python::Namespaces python_passes();
python::Namespaces callbacks();
python::Namespaces visitor();
python::Namespaces mutator();
python::Namespaces targets();
python::Namespaces pattern_rewriting();
python::Namespaces pattern_graphs();

// Of a GlobalVar, or a string.
Name name_in(const Value& key);
// Fails unless it is a Relax function, a PrimFunc or an external one.
Expr function_in(const Value& value);

Value range_value(python::Interpreter& python, Range range);
// Of a Target, a name or a dictionary.
Target target_in(const Value& value);

// What has no table, since it is in a list of records. Nothing for another name.
std::optional<Value> pass_member(Host& host, std::string_view package, std::string_view name);
std::optional<Value> pattern_member(std::string_view package, std::string_view name);

// A bare name is a pass with its default arguments.
bool is_pass(const Value& value);
Pass to_pass(Host& host, const Value& value);
// The `__exit__` of a PassContext and of a Target.
Value leave_surroundings(Arguments& arguments);
// A PassContext with these options.
Value pass_context_value(const PassOptions& options);

}  // namespace relax::library
