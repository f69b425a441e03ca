// `FusionPattern`, `get_pattern` and its kin. As in TVM, a script has a back end's patterns once it has
// imported the back end; a pipeline has them all.

#include <ranges>

#include "core/library/back_ends/back_end.h"
#include "core/library/passes/argument_writer.h"

namespace relax::library::back_ends {
namespace {

using passes::FusionPattern;

struct BackEnd {
  std::string_view name;
  std::string_view package;
  Offers (*offers)();
};

constexpr BackEnd all_back_ends[] = {
    {"cutlass", "tvm.relax.backend.cuda.cutlass", cutlass},
    {"cublas", "tvm.relax.backend.cuda.cublas", cublas},
    {"example_npu", "tvm.relax.backend.contrib.example_npu", example_npu},
};
// TVM has these too.
constexpr auto other_back_ends =
    std::to_array<std::string_view>({"cudnn", "hipblas", "coreml", "openclml", "nnapi"});

struct Registered final : passes::FusionPatternObject, NamedInTvm {};
struct Check final : passes::PatternCheck, NamedInTvm {
  using Callback::Callback;
};

// `rank` counts the patterns of that name which are wanted more.
Value registered(const BackEnd& back_end, const Offer& offer, const std::string& name,
                 size_t rank) {
  auto* made = make_object<Registered>();
  made->package = back_end.package;
  made->expression = rank == 0 ? cat("tvm.relax.backend.get_pattern(", string_literal(name), ")")
                               : cat("tvm.relax.backend.get_patterns_with_prefix(",
                                     string_literal(name), ")[", rank, "]");
  made->fusion = {name, offer.pattern.pattern, offer.pattern.parts};
  if (offer.accepts) {
    auto* check = make_object<Check>(offer.accepts);
    check->package = made->package;
    check->expression = made->expression + ".check";
    made->fusion.check = check;
  }
  return static_cast<const Object*>(made);
}

bool has(Host& host, const BackEnd& back_end) {
  return host.in_pipeline() || std::ranges::any_of(host.imports, [&](std::string_view path) {
           return path.starts_with(back_end.package);
         });
}

std::string_view name_of(Host& host, const Value& pattern) {
  return host.attribute(pattern, "name").to_text();
}

List<Value> registered_patterns(Host& host) {
  const Value* patterns = host.settings.find("register_patterns");
  return patterns ? python::known(*patterns).to_items() : List<Value>();
}

// The most wanted comes first.
Values with_prefix(Host& host, std::string_view prefix) {
  const auto may_be_of = [&](std::string_view name) {
    return name.starts_with(prefix) || prefix.starts_with(cat(name, "."));
  };
  const List<Value> own = registered_patterns(host);
  host.spend(own.size() + host.imports.size());
  Values found;
  for (const Value& pattern : std::views::reverse(own)) {
    if (name_of(host, pattern).starts_with(prefix)) found.push_back(pattern);
  }
  if (found.empty() && !prefix.empty() && std::ranges::any_of(other_back_ends, may_be_of))
    unsupported("the patterns of ", prefix,
                " are not supported; those of cublas, cutlass and example_npu are");
  for (const BackEnd& back_end : all_back_ends) {
    if (!may_be_of(back_end.name)) continue;
    if (!has(host, back_end)) {
      if (!prefix.empty())
        host.warn({Severity::Warning, host.place,
                   cat(back_end.name, " has no patterns until the script has `import ",
                       back_end.package, "`")});
      continue;
    }
    const Offers offers = back_end.offers();
    HashMap<std::string_view, size_t> ranks;
    for (const Offer& offer : std::views::reverse(offers)) {
      const std::string name = cat(back_end.name, ".", offer.name);
      if (name.starts_with(prefix))
        found.push_back(registered(back_end, offer, name, ranks[offer.name]++));
    }
  }
  return found;
}

Value get_pattern(Arguments& a) {
  const std::string_view name = a.required("name").to_text();
  for (const Value& pattern : with_prefix(Host::of(a), name)) {
    if (name_of(Host::of(a), pattern) == name) return pattern;
  }
  return {};
}

// It is also the tuple of its fields, which FuseOpsByPattern takes.
Value make_pattern(Arguments& a) {
  auto* made = make_object<python::Instance>(a.python.native_class("tvm.transform.FusionPattern"));
  Values fields;
  for (const std::string_view field :
       {"name", "pattern", "annotation_patterns", "check", "attrs_getter"})
    made->attributes.set(
        field, fields.emplace_back(fields.size() < 2 ? a.required(field) : a.get(field, {})));
  made->state = Value::tuple(fields);
  made->is_its_state = true;
  return made;
}

Value register_patterns(Arguments& a) {
  Values patterns = registered_patterns(Host::of(a)).to_vector();
  for (const Value& given : a.required("patterns").to_items()) {
    const Value pattern = given.is_sequence()
                              ? a.python.call(&a.python.native_class("tvm.transform.FusionPattern"),
                                              given.to_items().to_vector())
                              : given;
    patterns.push_back(pattern);
  }
  a.python.settings.set("register_patterns", Value::tuple(patterns));
  return {};
}

Value partition(Arguments& a, std::string_view back_end, const Value& module,
                const Value& binds_constants, const Value& annotates) {
  const Value patterns = Value::list(with_prefix(Host::of(a), back_end));
  Value pass = a.python.call(a.python.import_path("tvm.transform.FuseOpsByPattern"),
                             {patterns, binds_constants, annotates});
  pass.range = a.python.place;
  return a.python.call(pass, {module});
}

Value partition_for_cublas(Arguments& a) {
  const Value module = a.required("mod");
  return partition(a, "cublas", module, a.get("bind_constants", false), true);
}

Value partition_for_cutlass(Arguments& a) {
  const Value module = a.required("mod");
  const Value annotates = a.get("annotate_codegen", true);
  a.given("use_flash_mqa");
  return partition(a, "cutlass", module, false, annotates);
}

const FusionPattern& fusion(Arguments& a) {
  const auto* held = script::object_in<passes::FusionPatternObject>(a.self());
  if (!held) a.self().fail_expecting("a FusionPattern");
  return held->fusion;
}

Value annotations(Arguments& a) {
  auto* parts = make_object<python::Dict>();
  for (const auto& [name, part] : fusion(a).annotations)
    parts->set(name, script::new_object<dpl::PatternObject>(part));
  return parts;
}

Value has_leaks(Arguments& a) {
  const Value context = a.required("context");
  if (!a.python.is_instance(context, "tvm.transform.PatternCheckContext"))
    context.fail_expecting("a PatternCheckContext");
  return context.as<python::Instance>()->state;
}

constexpr int property = Member::Property;
constexpr Member of_pattern[] = {
    {"__new__", make_pattern, Member::HoldsArguments},
    {"name", [](Arguments& a) -> Value { return fusion(a).name; }, property},
    {"pattern",
     [](Arguments& a) { return script::new_object<dpl::PatternObject>(fusion(a).pattern); },
     property},
    {"annotation_patterns", annotations, property},
    {"check",
     [](Arguments& a) {
       return fusion(a).check ? Value(static_cast<const Object*>(fusion(a).check)) : Value();
     },
     property},
    {"attrs_getter", [](Arguments& /*a*/) { return Value(); }, property},
};
constexpr Member functions[] = {
    {"get_pattern", get_pattern},
    {"get_patterns_with_prefix",
     [](Arguments& a) {
       return Value::list(with_prefix(Host::of(a), a.required("prefix").to_text()));
     }},
    {"register_patterns", register_patterns, Member::BuildsIr | Member::Sets},
};
constexpr Member utilities[] = {{"has_leaking_intermediate_variables", has_leaks}};
constexpr Member of_cublas[] = {
    {"partition_for_cublas", partition_for_cublas, Member::KeepsUnknown}};
constexpr Member of_cutlass[] = {
    {"partition_for_cutlass", partition_for_cutlass, Member::KeepsUnknown}};

using python::alias;
using python::module;

constexpr python::Namespace namespaces[] = {
    python::type("tvm.transform.FusionPattern", of_pattern),
    module("tvm.relax.backend", functions),
    module("tvm.relax.backend.utils", utilities),
    module("tvm.relax.backend.cuda"),
    module("tvm.relax.backend.cuda.cublas", of_cublas),
    module("tvm.relax.backend.cuda.cutlass", of_cutlass),
    module("tvm.relax.backend.contrib"),
    module("tvm.relax.backend.contrib.example_npu"),
    module("tvm.relax.backend.contrib.example_npu.patterns"),
    alias("tvm.relax.backend.pattern_registry", "tvm.relax.backend"),
    alias("tvm.relax.backend.FusionPattern", "tvm.transform.FusionPattern"),
};

}  // namespace

python::Namespaces registry() { return namespaces; }

}  // namespace relax::library::back_ends
