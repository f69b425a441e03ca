// Reads the functions of a module's class, or one that stands alone.

#include "core/analysis/module_size.h"
#include "core/analysis/well_formed.h"
#include "core/script/read/bindings.h"
#include "core/script/read/functions.h"
#include "core/script/read/macros.h"
#include "core/script/read/omitted_metadata.h"
#include "core/script/read/recovery.h"
#include "core/script/size_passing.h"

namespace relax::script {
namespace {

using python::Statement;
using Kind = Statement::Kind;

bool mentions_variables(const Attr& value) {
  if (const auto* scalar = value.as<Scalar>())
    return any_node(*scalar, [](Scalar node) { return is_var(node) || node->buffer; });
  if (const auto* items = value.as<List<Attr>>())
    return std::ranges::any_of(*items, mentions_variables);
  const auto* entries = value.as<Attrs>();
  return entries && std::ranges::any_of(*entries, mentions_variables, &NamedAttr::value);
}

// The class of the module being read, which `cls` usually names.
struct ModuleClass final : python::Object {
  std::string_view class_name() const override { return "I.ModuleClass"; }
  std::string describe() const override { return "the module"; }
};

Value function_of_module(Arguments& a) {
  const Name name = a.required("name").to_string();
  const Module& module = Evaluator::of(a).builder.module();
  const Expr function = module.find(name);
  if (!function) fail("the module has no function ", name, did_you_mean(name, module.names()));
  return global_var(name, function->sinfo);
}

constexpr Member of_module_class[] = {{"__getattr__", function_of_module}};
constexpr python::Namespace namespaces[] = {python::type("I.ModuleClass", of_module_class)};

class ModuleReader {
 public:
  ModuleReader(Evaluator& evaluator, const Decoration& decoration)
      : evaluator_(evaluator), check_well_formed_(decoration.check_well_formed) {}

  Module read_class(const Statement& definition) {
    OmittedMetadata metadata(evaluator_, definition.body);
    evaluator_.names().set(definition.name, make_object<ModuleClass>());
    std::vector<const Statement*> functions;
    for (const Statement* member : definition.body) {
      if (define_macro(evaluator_, *member)) continue;
      if (member->kind == Kind::Def) {
        functions.push_back(member);
      } else if (!member->does_nothing()) {
        located(member->range, [&] { read_class_member(*member); });
      }
    }
    for (const Statement* def : functions) {
      recovery_.attempt(*def, [&] { read_heading(*def, decoration_of(evaluator_, *def)); });
    }
    return finish(metadata);
  }

  Module read_function(const Statement& def, const Decoration& decoration) {
    OmittedMetadata metadata(evaluator_, {&def});
    located(def.range, [&] { read_heading(def, decoration); });
    return finish(metadata);
  }

 private:
  Module finish(OmittedMetadata& metadata) {
    read_functions(metadata);
    Module module = evaluator_.builder.finish();
    module.attrs = attrs_;
    module.global_infos = evaluator_.global_infos;
    check_module_size(module);
    if (const auto error = check_well_formed_ ? find_ill_formed(module) : std::nullopt)
      throw Diagnostic(*error);
    return evaluator_.dialect >= since::sizes_before_outputs ? with_sizes_last(module) : module;
  }

  void read_class_member(const Statement& member) {
    const std::string_view callee = member.value ? evaluator_.callee_of(member.value) : "";
    if (member.kind == Kind::Assign && member.target->kind == python::Node::Kind::Name) {
      const Value value = evaluator_.evaluate(member.value);
      const Name name = member.target->text;
      if (node_in<ExternFunc>(value) || node_in<PrimFunc>(value) || node_in<Function>(value)) {
        evaluator_.builder.update_function(name, value.to<Expr>());
      } else {
        evaluator_.names().set(name, value);
      }
    } else if (member.kind == Kind::Expression &&
               (callee == "I.module_attrs" || callee == "I.module_global_infos")) {
      Arguments arguments = evaluator_.builtin_arguments(member.value, callee);
      Attrs& attrs = callee == "I.module_attrs" ? attrs_ : evaluator_.global_infos;
      read_func_attr(arguments, attrs);
      if (mentions_variables(attrs)) fail(callee, " cannot hold a variable or a buffer");
      arguments.finish();
    } else {
      unsupported(
          "this is not supported in a module's class, which holds functions and I.module_attrs");
    }
  }

  void read_heading(const Statement& def, const std::optional<Decoration>& decoration) {
    if (!decoration)
      unsupported(
          "a plain Python function is not supported in a module; put @R.function or @T.prim_func "
          "above it");
    for (const python::Parameter& parameter : def.parameters) {
      if (parameter.fallback || parameter.form != python::Parameter::Form::Plain)
        unsupported_at(parameter.range,
                       "default values and stars are not supported on these parameters");
    }
    if (evaluator_.builder.module().find(def.name))
      fail("there are two functions named ", def.name);
    check_well_formed_ = check_well_formed_ && decoration->check_well_formed;
    const StructInfo sinfo = decoration->is_kernel() ? read_kernel_signature(evaluator_, def)
                                                     : read_signature(evaluator_, def, *decoration);
    evaluator_.builder.update_function(def.name, make(ExternFunc{sinfo, def.name}));
    pending_.emplace_back(&def, *decoration);
  }

  // Headings come first and then kernels, so that a function can call one that is written after it.
  void read_functions(OmittedMetadata& metadata) {
    Builder& builder = evaluator_.builder;
    const auto read_each = [&](bool is_kernel, auto read) {
      for (const auto& entry : pending_) {
        const Statement& def = *entry.first;
        if (entry.second.is_kernel() != is_kernel) continue;
        recovery_.attempt(
            def, [&] { builder.update_function(def.name, read(evaluator_, def, entry.second)); });
      }
    };
    read_each(true, read_kernel);
    const auto read_drafts = [&] {
      for (const auto& entry : pending_) {
        if (entry.second.is_kernel()) continue;
        // A mistake is met again, and reported, when the function is read in earnest.
        Recovery().attempt(*entry.first,
                           [&] { read_relax_function(evaluator_, *entry.first, entry.second); });
      }
    };
    metadata.solve_constants(read_drafts, evaluator_.notes);
    read_each(false, read_relax_function);
    recovery_.throw_if_any();
  }

  Evaluator& evaluator_;
  std::vector<std::pair<const Statement*, Decoration>> pending_;
  Recovery recovery_;
  Attrs attrs_;
  bool check_well_formed_;
};

}  // namespace

python::Namespaces module_class() { return namespaces; }

Module read_class(Evaluator& evaluator, const Statement& definition, const Decoration& decoration) {
  Module module;
  evaluator.reading(evaluator.scope->for_functions(),
                    [&] { module = ModuleReader(evaluator, decoration).read_class(definition); });
  return module;
}

Expr read_lone_function(Evaluator& evaluator, const python::Function& function,
                        const Decoration& decoration) {
  Module module;
  evaluator.reading(function.closure, [&] {
    module = ModuleReader(evaluator, decoration).read_function(function.def, decoration);
  });
  // R.emit_te adds kernels to a module, and this function has none.
  if (module.functions().size() > 1)
    fail_at(function.def.range, function.def.name,
            " makes other functions, so it must be in an @I.ir_module class");
  return module.find(function.def.name);
}

}  // namespace relax::script
