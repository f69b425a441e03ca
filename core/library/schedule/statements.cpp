// What `sch.get` gives: a loop or a block to look into.

#include "core/library/schedule/schedule.h"

namespace relax::library {
namespace {

struct StatementObject final : python::Object {
  explicit StatementObject(Stmt stmt) : stmt(stmt) {}
  std::string_view class_name() const override {
    return stmt->as<For>() ? "tvm.tirx.For" : "tvm.tirx.SBlock";
  }
  Stmt stmt;
};

template <typename Node>
const Node& self(Arguments& a) {
  const Node* node = a.self<StatementObject>().stmt->as<Node>();
  if (!node) a.self().fail_expecting("another kind of statement");
  return *node;
}

Value record(Arguments& a, std::string_view type,
             std::initializer_list<std::pair<std::string_view, Value>> fields) {
  auto* made = make_object<python::Instance>(a.python.native_class(type));
  for (const auto& [name, value] : fields) made->attributes.set(name, value);
  return made;
}

Value axes(Arguments& a) {
  return Value::tuple(map_each(self<Block>(a).axes, [&](const BlockAxis& axis) {
    constexpr std::array numbers{0, 2, 3, 4};  // TVM's, for each AxisKind.
    return record(a, "tvm.s_tir.schedule.IterVar",
                  {{"var", axis.var},
                   {"dom", range_value(a.python, axis.domain)},
                   {"iter_type", numbers.at(static_cast<size_t>(axis.kind))}});
  }));
}

template <std::optional<List<Region>> Block::* list>
Value regions(Arguments& a) {
  return Value::tuple(map_each(*(self<Block>(a).*list), [&](const Region& region) {
    const Values ranges =
        map_each(region.ranges, [&](Range range) { return range_value(a.python, range); });
    return record(a, "tvm.s_tir.schedule.BufferRegion",
                  {{"buffer", region.buffer}, {"region", Value::tuple(ranges)}});
  }));
}

Value get(Arguments& a) {
  schedule::Schedule& schedule = ScheduleObject::of(a).schedule;
  const Value given = a.required("rand_var_or_sref");
  if (given.plain().is_integer()) return given.plain();
  return make_object<StatementObject>(schedule.place(variable_in(given, schedule)).stmt);
}

constexpr int property = Member::Property;
constexpr Member of_loop[] = {
    {"loop_var", [](Arguments& a) -> Value { return self<For>(a).var; }, property},
    {"min", [](Arguments& a) -> Value { return self<For>(a).range.min; }, property},
    {"extent", [](Arguments& a) -> Value { return self<For>(a).range.extent; }, property},
    {"kind", [](Arguments& a) -> Value { return static_cast<int>(self<For>(a).loop_kind); },
     property},
};
constexpr Member of_block[] = {
    {"name_hint", [](Arguments& a) -> Value { return self<Block>(a).name; }, property},
    {"iter_vars", axes, property},
    {"reads", regions<&Block::reads>, property},
    {"writes", regions<&Block::writes>, property},
};
constexpr Member of_schedule[] = {{"get", get, Member::BuildsIr}};

constexpr python::Namespace namespaces[] = {
    python::type("tvm.s_tir.Schedule", of_schedule), python::type("tvm.tirx.For", of_loop),
    python::type("tvm.tirx.SBlock", of_block),       python::type("tvm.s_tir.schedule.IterVar"),
    python::type("tvm.s_tir.schedule.BufferRegion"),
};

}  // namespace

python::Namespaces schedule_statements() { return namespaces; }

}  // namespace relax::library
