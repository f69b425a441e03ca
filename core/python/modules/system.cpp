// `sys`, and the modules that report to the user. A report is dropped, and changes no value.

#include "core/python/exceptions.h"
#include "core/python/modules/modules.h"
#include "core/python/strings.h"

namespace relax::python {
namespace {

constexpr Member ignored(std::string_view name) { return {name, do_nothing, Member::KeepsUnknown}; }

constexpr Member sys[] = {
    {"exit", [](Arguments& a) -> Value { raise_with(a.python, "SystemExit", a.rest()); },
     Member::KeepsUnknown},
    {"maxsize", [](Arguments&) -> Value { return INT64_MAX; }, Member::Property},
    ignored("setrecursionlimit"),
};

constexpr Member of_logger[] = {
    ignored("debug"),    ignored("info"),       ignored("warning"),   ignored("warn"),
    ignored("error"),    ignored("critical"),   ignored("exception"), ignored("log"),
    ignored("setLevel"), ignored("addHandler"),
};

constexpr Member logging[] = {
    ignored("basicConfig"),
    {"getLogger",
     [](Arguments& a) {
       a.ignore_rest();
       return a.python.import_path("logging.root");
     },
     Member::KeepsUnknown},
};

constexpr Member warnings[] = {ignored("warn"), ignored("filterwarnings"), ignored("simplefilter")};
constexpr Member traceback[] = {ignored("print_exc"), ignored("print_exception"),
                                ignored("print_stack")};

constexpr Member of_stream[] = {
    ignored("flush"),
    {"write",
     [](Arguments& a) -> Value {
       const Value text = a.required("text");
       a.python.spend(text.to_text().size() / 8);
       a.python.on_print({text}, text.to_text());
       return count_letters(text.to_text());
     }},
};

constexpr Namespace namespaces[] = {
    module("sys", sys),
    module("sys.stdout", of_stream),
    module("sys.stderr", of_stream),
    module("logging", logging),
    module("logging", of_logger),
    module("logging.root", of_logger),
    module("warnings", warnings),
    module("traceback", traceback),
};

}  // namespace

Namespaces system_namespaces() { return namespaces; }

}  // namespace relax::python
