#include "core/python/modules/modules.h"
#include "core/python/operators.h"
#include "core/python/subscripts.h"

namespace relax::python {
namespace {

template <char... letters>
Value apply(Arguments& a) {
  static constexpr char symbol[] = {letters..., 0};
  const Value left = a.required("a");
  return binary(a.python, symbol, left, a.required("b"));
}

Value attribute_of(Interpreter& python, const Value& owner, const Value& path) {
  Value value = owner;
  for (const Value& name : python.call_method(path, "split", {"."}).to_items())
    value = python.attribute(value, name.to_text());
  return value;
}

template <Value (*part_of)(Interpreter&, const Value&, const Value&)>
Value getter(Arguments& a) {
  return closure([keys = a.rest()](Arguments& b) {
    const Value owner = b.required("obj");
    const Values parts =
        map_each(keys, [&](const Value& key) { return part_of(b.python, owner, key); });
    return parts.size() == 1 ? parts[0] : Value::tuple(parts);
  });
}

constexpr Member functions[] = {
    {"add", apply<'+'>, Member::HoldsItems},
    {"sub", apply<'-'>},
    {"mul", apply<'*'>, Member::HoldsItems},
    {"truediv", apply<'/'>},
    {"floordiv", apply<'/', '/'>},
    {"mod", apply<'%'>},
    {"pow", apply<'*', '*'>},
    {"matmul", apply<'@'>},
    {"and_", apply<'&'>},
    {"or_", apply<'|'>, Member::HoldsItems},
    {"xor", apply<'^'>},
    {"lshift", apply<'<', '<'>},
    {"rshift", apply<'>', '>'>},
    {"eq", apply<'=', '='>},
    {"ne", apply<'!', '='>},
    {"lt", apply<'<'>},
    {"le", apply<'<', '='>},
    {"gt", apply<'>'>},
    {"ge", apply<'>', '='>},
    {"neg", [](Arguments& a) { return unary(a.python, "-", a.required("a")); }},
    {"not_", [](Arguments& a) { return unary(a.python, "not", a.required("a")); }},
    {"index", [](Arguments& a) -> Value { return as_index(a.python, a.required("a")); }},
    {"itemgetter", getter<item_of>},
    {"attrgetter", getter<attribute_of>},
};

constexpr Namespace namespaces[] = {module("operator", functions)};

}  // namespace

Namespaces operator_namespaces() { return namespaces; }

}  // namespace relax::python
