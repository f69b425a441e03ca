// The state of each of these managers is what it was made of.

#include "core/python/exceptions.h"
#include "core/python/iteration.h"
#include "core/python/modules/modules.h"

namespace relax::python {
namespace {

constexpr std::string_view generator_manager = "contextlib._GeneratorContextManager";

Value& state_of(Arguments& a) { return a.self<Instance>().state; }

Value context_manager(Arguments& a) {
  const Value function = a.required("func");
  return method(
      [function](Arguments& b) -> Value {
        Arguments given = b.remaining();
        auto* manager = make_object<Instance>(b.python.native_class(generator_manager));
        manager->state = b.python.call(function, given);
        return manager;
      },
      {function});
}

Value enter(Arguments& a) {
  if (const auto item = state_of(a).expect<Iterator>("a generator").next(a.python)) return *item;
  raise("RuntimeError", "the generator of this context manager did not yield");
}

Value leave(Arguments& a) {
  auto& generator = state_of(a).expect<Iterator>("a generator");
  const bool has_failed = !a.required("type").is_none() && a.python.handling;
  a.ignore_rest();
  if (has_failed) generator.thrown_in = a.python.handling;
  if (generator.next(a.python))
    raise("RuntimeError", "the generator of this context manager did not stop");
  return has_failed;
}

constexpr Member of_generator_manager[] = {
    {"__enter__", enter, Member::Mutates},
    {"__exit__", leave, Member::Mutates},
    {"__call__", [](Arguments& a) { return a.python.skip_call(*not_supported(a).unknown(), a); }},
};

constexpr Member of_null[] = {
    {"__init__",
     [](Arguments& a) {
       state_of(a) = a.get("enter_result", {});
       return Value();
     },
     Member::KeepsUnknown | Member::HoldsArguments},
    {"__enter__", [](Arguments& a) { return state_of(a); }, Member::HoldsItems},
    {"__exit__", do_nothing},
};

constexpr Member of_suppress[] = {
    {"__init__",
     [](Arguments& a) {
       state_of(a) = Value::tuple(a.rest());
       return Value();
     },
     Member::KeepsUnknown},
    {"__enter__", do_nothing},
    {"__exit__",
     [](Arguments& a) -> Value {
       const bool has_failed = !a.required("type").is_none() && a.python.handling;
       a.ignore_rest();
       return has_failed && is_caught_by(a.python, *a.python.handling, state_of(a));
     }},
};

constexpr Member functions[] = {{"contextmanager", context_manager}};

constexpr Namespace namespaces[] = {
    module("contextlib", functions),
    type(generator_manager, of_generator_manager),
    type("contextlib.nullcontext", of_null),
    type("contextlib.suppress", of_suppress),
};

}  // namespace

Namespaces contextlib_namespaces() { return namespaces; }

}  // namespace relax::python
