// Finds the module in a script, and reads its functions.

#include "core/analysis/module_size.h"
#include "core/analysis/well_formed.h"
#include "core/script/read/detect_dialect.h"
#include "core/script/read/functions.h"
#include "core/script/read/globals.h"
#include "core/script/read/macros.h"
#include "core/script/read/omitted_metadata.h"
#include "core/script/read/recovery.h"
#include "core/script/script.h"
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

class ModuleReader {
 public:
  explicit ModuleReader(Dialect dialect) { evaluator_.dialect = dialect; }

  Module read(python::Statements script) {
    const Statement* module_class = nullptr;
    std::vector<const Statement*> functions;
    for (const Statement* statement : script) {
      if (statement->does_nothing() || define_macro(evaluator_, *statement)) continue;
      if (statement->kind == Kind::Def) {
        functions.push_back(statement);
      } else if (statement->kind != Kind::Class) {
        located(statement->range, [&] { read_global(*statement, module_class != nullptr); });
      } else if (std::exchange(module_class, statement)) {
        unsupported_at(statement->range,
                       "a second module in one text is not supported; keep the one that you want");
      }
    }
    if (module_class && !functions.empty()) {
      unsupported_at(
          functions[0]->range,
          "a function outside the module's class is not supported; indent it into the class");
    }
    OmittedMetadata metadata(evaluator_, script);
    if (module_class) {
      read_decorator(*module_class);
      functions = read_class(*module_class);
    } else if (functions.empty()) {
      fail_at(
          SourceRange{},
          "there is no module here; paste one that starts with @I.ir_module, or an @R.function");
    }
    return finish(functions, metadata);
  }

  Module read_body(const Evaluator& outer, const Statement& definition) {
    evaluator_.names = outer.names;
    OmittedMetadata metadata(evaluator_, definition.body);
    return finish(read_class(definition), metadata);
  }

  std::vector<Diagnostic> notes;

 private:
  Module finish(const std::vector<const Statement*>& functions, OmittedMetadata& metadata) {
    read_functions(functions, metadata);
    Module module = evaluator_.builder.finish();
    module.attrs = attrs_;
    module.global_infos = evaluator_.global_infos;
    check_module_size(module);
    if (const auto error = check_well_formed_ ? find_ill_formed(module) : std::nullopt)
      throw Diagnostic(*error);
    return evaluator_.dialect >= since::sizes_before_outputs ? with_sizes_last(module) : module;
  }

  // Outside the functions, only constants can be defined, and those come before the class.
  void read_global(const Statement& statement, bool follows_class) {
    if (evaluator_.declare_type_vars(statement)) return;
    if (follows_class || statement.kind != Kind::Assign || !statement.name.empty()) {
      unsupported(
          "Python code around the module is not supported; keep only the module, and give its "
          "passes as the pipeline");
    }
    define_global(evaluator_, statement);
  }

  // Gives the class's functions.
  std::vector<const Statement*> read_class(const Statement& definition) {
    evaluator_.names.set(definition.name, ModuleClass{});
    std::vector<const Statement*> functions;
    for (const Statement* member : definition.body) {
      if (define_macro(evaluator_, *member)) continue;
      if (member->kind == Kind::Def) {
        functions.push_back(member);
      } else if (!member->does_nothing()) {
        located(member->range, [&] { read_class_member(*member); });
      }
    }
    return functions;
  }

  void read_decorator(const Statement& definition) {
    const python::Node* decorator =
        definition.decorators.size() == 1 ? definition.decorators[0] : nullptr;
    const bool is_call = decorator && decorator->kind == python::Node::Kind::Call;
    const std::string name =
        decorator ? evaluator_.path_of(is_call ? decorator->child(0) : decorator) : "";
    if (!name.ends_with("ir_module"))
      fail_at(definition.range, "a module's class needs the decorator @I.ir_module");
    Arguments arguments = evaluator_.arguments_of(decorator, name);
    check_well_formed_ = arguments.get("check_well_formed", true).to_bool();
    arguments.optional("s_tir");
    arguments.finish();
  }

  void read_class_member(const Statement& member) {
    const std::string callee = member.value ? evaluator_.callee_of(member.value) : "";
    if (member.kind == Kind::Assign && callee == "R.ExternFunc" &&
        member.target->kind == python::Node::Kind::Name) {
      evaluator_.builder.update_function(member.target->text,
                                         evaluator_.evaluate(member.value).to_expr());
    } else if (member.kind == Kind::Expression &&
               (callee == "I.module_attrs" || callee == "I.module_global_infos")) {
      Arguments arguments = evaluator_.arguments_of(member.value, callee);
      Attrs& attrs = callee == "I.module_attrs" ? attrs_ : evaluator_.global_infos;
      read_func_attr(arguments, attrs);
      if (mentions_variables(attrs)) fail(callee, " cannot hold a variable or a buffer");
      arguments.finish();
    } else {
      unsupported(
          "this is not supported in a module's class, which holds functions and I.module_attrs");
    }
  }

  // Headings come first and then kernels, so that a function can call one that is written after it.
  void read_functions(const std::vector<const Statement*>& definitions, OmittedMetadata& metadata) {
    Builder& builder = evaluator_.builder;
    std::vector<std::pair<const Statement*, Decoration>> pending;
    const auto read_heading = [&](const Statement* def) {
      const auto decoration = decoration_of(evaluator_, *def);
      if (!decoration)
        unsupported_at(
            def->range,
            "a plain Python function is not supported; put @R.function or @T.prim_func above it");
      if (builder.module().find(def->name))
        fail_at(def->range, "there are two functions named ", def->name);
      check_well_formed_ = check_well_formed_ && decoration->check_well_formed;
      const StructInfo sinfo = decoration->is_kernel
                                   ? read_kernel_signature(evaluator_, *def)
                                   : read_signature(evaluator_, *def, *decoration);
      builder.update_function(def->name, make(ExternFunc{sinfo, def->name}));
      pending.emplace_back(def, *decoration);
    };
    Recovery recovery;
    for (const Statement* def : definitions) recovery.attempt(*def, [&] { read_heading(def); });
    const auto read_each = [&](bool is_kernel, auto read) {
      for (const auto& entry : pending) {
        const Statement& def = *entry.first;
        if (entry.second.is_kernel != is_kernel) continue;
        recovery.attempt(
            def, [&] { builder.update_function(def.name, read(evaluator_, def, entry.second)); });
      }
    };
    read_each(true, read_kernel);
    const auto read_drafts = [&] {
      for (const auto& entry : pending) {
        if (entry.second.is_kernel) continue;
        // A mistake is met again, and reported, when the function is read in earnest.
        Recovery().attempt(*entry.first,
                           [&] { read_relax_function(evaluator_, *entry.first, entry.second); });
      }
    };
    metadata.solve_constants(read_drafts, notes);
    read_each(false, read_relax_function);
    recovery.throw_if_any();
  }

  Evaluator evaluator_;
  Attrs attrs_;
  bool check_well_formed_ = true;
};

}  // namespace

Module read_class_body(const Evaluator& outer, const Statement& definition) {
  return ModuleReader(outer.dialect).read_body(outer, definition);
}

Script read_script(std::string_view text) {
  Arena syntax;
  const python::Statements script = [&] {
    const ArenaScope scope(syntax);
    return python::parse_file(text, {});
  }();
  std::vector<Diagnostic> notes;
  const Dialect dialect = detect_dialect(text, script, notes);
  ModuleReader reader(dialect);
  Module module = reader.read(script);
  std::ranges::move(reader.notes, std::back_inserter(notes));
  return {std::move(module), dialect, std::move(notes)};
}

}  // namespace relax::script
