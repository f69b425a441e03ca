// `te.reduce_axis`, `te.sum`, `te.max`, `te.min` and `te.comm_reducer`.
#include "core/library/te/reducers.h"

#include "core/ir/scalar_ops.h"

namespace relax::library::te {
namespace {

Value reduce_axis(Arguments& a) {
  const Value domain = a.required("dom");
  const auto bounds = domain.to<Scalars>();
  if (bounds.size() != 2 || !bounds[0]->dtype.is_integer() || !bounds[1]->dtype.is_integer())
    domain.fail_expecting("two integers, as in (0, n)");
  const Scalar extent = bounds[1] - bounds[0];
  if (as_int(extent).value_or(0) < 0) fail_at(domain.range, "this range ends before it begins");
  auto* axis = make_object<Axis>(a.get("name", "rv").to_string(), extent);
  axis->start = is_int(bounds[0], 0) ? int_imm(0, dtypes::int32) : cast(bounds[0], extent->dtype);
  Graph::of(Host::of(a)).reduce_axes[axis->var] = axis;
  return axis->var;
}

const Axis* axis_in(Host& host, const Value& value) {
  return value.as<Scalar>() ? value_or(Graph::of(host).reduce_axes, *value.as<Scalar>()) : nullptr;
}

struct Monoid {
  std::function<Index(const Index& terms)> identity;
  std::function<Index(const Index&, const Index&)> combine;
};

// With axes it reduces, and with other operands it combines them: `te.max(x, 0)`.
Value apply(const Monoid& monoid, Arguments& a) {
  Host& host = Host::of(a);
  const Value expr = a.required("expr");
  const Value second = a.required("axis");
  if (!second.is_sequence() && !axis_in(host, second)) {
    Values operands = a.rest();
    operands.insert(operands.begin(), second);
    Index total{expr.to<Scalar>()};
    for (const Value& operand : operands) total = monoid.combine(total, {operand.to<Scalar>()});
    return total[0];
  }
  auto* reduction = make_object<Reduction>();
  reduction->terms = expr.to<Scalars>().to_vector();
  if (reduction->terms.empty()) expr.fail_expecting("something to reduce");
  for (const Value& item : second.to_items()) {
    const Axis* axis = axis_in(host, item);
    if (!axis) item.fail_expecting("an axis from te.reduce_axis");
    if (contains(index_of(reduction->axes), axis->var))
      fail("the axis ", axis->name, " is given twice");
    reduction->axes.push_back(*axis);
  }
  if (const auto where = a.optional("where")) {
    reduction->condition = where->to<Scalar>();
    if (!reduction->condition->dtype.is_bool()) where->fail_expecting("a condition");
  }
  const auto init = a.optional("init");
  const Index initial = init ? init->to<Scalars>().to_vector() : monoid.identity(reduction->terms);
  if (initial.size() != reduction->terms.size())
    fail("there are ", counted(reduction->terms.size(), "term"), " but ",
         counted(initial.size(), "initial value"));
  for (const Scalar term : reduction->terms)
    reduction->initial_values.push_back(
        cast(initial[reduction->initial_values.size()], term->dtype));
  reduction->has_own_start = init.has_value();
  reduction->combine = monoid.combine;
  return reduction;
}

template <Reducer reducer>
Value built_in(Arguments& a) {
  const auto identity = [](const Index& terms) {
    return Index{identity_of(reducer, terms[0]->dtype)};
  };
  const auto combine = [](const Index& totals, const Index& terms) {
    return Index{accumulate(reducer, totals[0], terms[0])};
  };
  return apply({identity, combine}, a);
}

Value comm_reducer(Arguments& a) {
  python::Interpreter* python = &a.python;
  const Value fcombine = a.required("fcombine");
  const Value fidentity = a.required("fidentity");
  a.given("name");
  const auto identity = [=](const Index& terms) {
    const Values dtypes = map_each(terms, [](Scalar term) { return Value(cat(term->dtype)); });
    return python->call(fidentity, dtypes).to<Scalars>().to_vector();
  };
  const auto combine = [=](const Index& totals, const Index& terms) {
    const auto packed = [](const Index& all) {
      return all.size() == 1 ? Value(all[0]) : script::tuple_of(all);
    };
    Index next = python->call(fcombine, {packed(totals), packed(terms)}).to<Scalars>().to_vector();
    if (next.size() != totals.size())
      fail_at(fcombine.range, "this must give ", counted(totals.size(), "value"), ", but gives ",
              next.size());
    for (size_t i = 0; i < next.size(); ++i) next[i] = cast(next[i], totals[i]->dtype);
    return next;
  };
  const Monoid monoid{identity, combine};
  return python::closure([monoid](Arguments& call) { return apply(monoid, call); },
                         {fcombine, fidentity});
}

constexpr int builds = Member::BuildsIr;
constexpr Member shared[] = {
    {"sum", built_in<Reducer::Sum>, builds},
    {"max", built_in<Reducer::Max>, builds},
    {"min", built_in<Reducer::Min>, builds},
    {"comm_reducer", comm_reducer, builds},
};
constexpr Member of_te[] = {{"reduce_axis", reduce_axis, builds}};
// An axis is its variable.
constexpr Member of_variable[] = {{"var", [](Arguments& a) { return a.self(); }, Member::Property}};

constexpr python::Namespace namespaces[] = {
    python::module("tvm.te", of_te),    python::module("tvm.te", shared),
    python::module("tvm.tirx", shared), python::type("tvm.tirx.Var", of_variable),
    python::type("tvm.tirx.Reduce"),
};

}  // namespace

python::Namespaces reducers() { return namespaces; }

std::vector<Tensor> Reduction::compute(Host& host, Name name, const Axes& spatial,
                                       Attrs annotations) const {
  Stage stage = stage_of(name, spatial, terms);
  stage.annotations = annotations;
  reduce_over(stage, axes, initial_values, [&](const Index& totals, const Index& simplified) {
    Index next = combine(totals, simplified);
    for (size_t i = 0; condition && i < next.size(); ++i)
      next[i] = if_then_else(condition, next[i], totals[i]);
    return next;
  });
  std::vector<std::string> faults;
  if (condition) faults.push_back(cat("ignores the condition `where` of the reduction in ", name));
  if (has_own_start) faults.push_back(cat("ignores the `init` of the reduction in ", name));
  if (stage.reduced.size() < axes.size())
    faults.push_back(cat("never writes ", name, ", a reduction over no elements"));
  for (const Scalar value : initial_values) add_inputs(stage, value);
  if (condition) add_inputs(stage, condition);
  return add_operation(host, std::move(stage), faults);
}

}  // namespace relax::library::te
