// The classes of exceptions. An instance's state is the tuple of its arguments.

#include "core/python/builtins/builtins.h"
#include "core/python/formatting.h"

namespace relax::python {
namespace {

Value& arguments_of(Arguments& a) { return a.self<Instance>().state; }

// None where there is none, and the tuple where there are several.
Value only_argument(Arguments& a) {
  const auto all = arguments_of(a).items();
  if (all.empty()) return {};
  return all.size() == 1 ? all[0] : arguments_of(a);
}

Value text(Arguments& a) {
  if (arguments_of(a).items().empty()) return "";
  const bool is_key = a.python.is_instance(a.self(), "KeyError");
  return is_key ? repr_of(a.python, only_argument(a)) : text_of(a.python, only_argument(a));
}

constexpr Member of_exception[] = {
    {"__init__",
     [](Arguments& a) {
       arguments_of(a) = Value::tuple(a.rest());
       return Value();
     },
     Member::Mutates | Member::KeepsUnknown | Member::HoldsArguments},
    {"args", [](Arguments& a) { return arguments_of(a); }, Member::Property | Member::HoldsItems},
    {"__str__", text},
    {"__repr__",
     [](Arguments& a) -> Value {
       const std::string_view name = a.self<Instance>().type->name();
       if (arguments_of(a).items().size() != 1)
         return cat(name, repr_of(a.python, arguments_of(a)));
       return cat(name, "(", repr_of(a.python, only_argument(a)), ")");
     }},
    {"with_traceback", not_supported},
    {"add_note", do_nothing},
};

constexpr Member of_exit[] = {{"code", only_argument, Member::Property}};

constexpr Namespace error(std::string_view name, std::string_view base = "Exception") {
  return type(name, {}, base);
}

constexpr Namespace namespaces[] = {
    type("BaseException", of_exception),
    type("SystemExit", of_exit, "BaseException"),
    error("KeyboardInterrupt", "BaseException"),
    error("GeneratorExit", "BaseException"),
    error("Exception", "BaseException"),
    error("ArithmeticError"),
    error("FloatingPointError", "ArithmeticError"),
    error("OverflowError", "ArithmeticError"),
    error("ZeroDivisionError", "ArithmeticError"),
    error("AssertionError"),
    error("AttributeError"),
    error("EOFError"),
    error("ImportError"),
    error("ModuleNotFoundError", "ImportError"),
    error("LookupError"),
    error("IndexError", "LookupError"),
    error("KeyError", "LookupError"),
    error("MemoryError"),
    error("NameError"),
    error("UnboundLocalError", "NameError"),
    error("OSError"),
    alias("IOError", "OSError"),
    alias("EnvironmentError", "OSError"),
    error("ConnectionError", "OSError"),
    error("FileExistsError", "OSError"),
    error("FileNotFoundError", "OSError"),
    error("PermissionError", "OSError"),
    error("TimeoutError", "OSError"),
    error("RuntimeError"),
    error("Error", "RuntimeError"),  // What a native function's refusal is to Python.
    error("NotImplementedError", "RuntimeError"),
    error("RecursionError", "RuntimeError"),
    error("StopIteration"),
    error("SyntaxError"),
    error("SystemError"),
    error("TypeError"),
    error("ValueError"),
    error("UnicodeError", "ValueError"),
    error("UnicodeDecodeError", "UnicodeError"),
    error("Warning"),
    error("DeprecationWarning", "Warning"),
    error("FutureWarning", "Warning"),
    error("RuntimeWarning", "Warning"),
    error("UserWarning", "Warning"),
};

}  // namespace

Namespaces error_namespaces() { return namespaces; }

}  // namespace relax::python
