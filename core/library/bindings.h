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

// What has no table, since it is in a list of records. Nothing for another name.
std::optional<Value> pass_member(Host& host, std::string_view package, std::string_view name);
std::optional<Value> pattern_member(std::string_view package, std::string_view name);

// A bare name is a pass with its default arguments.
bool is_pass(const Value& value);
Pass to_pass(Host& host, const Value& value);

}  // namespace relax::library
