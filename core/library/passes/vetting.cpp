#include "core/library/passes/vetting.h"

#include <ranges>

#include "core/ir/intrinsics.h"
#include "core/library/host.h"
#include "core/ops/registry.h"
#include "core/python/walk.h"
#include "core/script/pasted/outline.h"

namespace relax::library {
namespace {

using python::Class;
using python::Node;
using python::Path;
using python::Statement;
using Names = std::initializer_list<std::string_view>;

// We model these, but in TVM they find attributes by a string, evaluate one, or run machine code.
constexpr auto powerful = std::to_array<std::string_view>({"getattr",
                                                           "setattr",
                                                           "delattr",
                                                           "vars",
                                                           "wraps",
                                                           "fget",
                                                           "fset",
                                                           "mro",
                                                           "from_source",
                                                           "load_json",
                                                           "build",
                                                           "compile",
                                                           "FoldConstant",
                                                           "RunCodegen",
                                                           "Sequential",
                                                           "get_pipeline",
                                                           "zero_pipeline",
                                                           "default_build_pipeline",
                                                           "ApplyPassToFunction",
                                                           "jit"});
constexpr auto packages =
    std::to_array<std::string_view>({"tvm", "numpy", "math", "typing", "functools", "itertools",
                                     "collections", "dataclasses", "enum", "copy", "abc"});
// Those whose classes' members are known.
constexpr auto homes_of_classes =
    std::to_array<std::string_view>({"tvm", "tvm.ir", "tvm.relax", "tvm.relax.dpl", "tvm.transform",
                                     "tvm.tirx", "tvm.te", "numpy"});
constexpr auto other_members = std::to_array<std::string_view>(
    {"__init__", "__name__", "builder_", "matched_expr", "annotated_expr", "matched_bindings",
     "value_to_bound_var", "var_usages", "has_attr", "has_dtype", "has_shape", "has_struct_info",
     "dup"});

bool is_script_class(const Value& value) {
  return value.as<Class>() && value.as<Class>()->definition;
}

// `R.` and `T.` have a member for every name. Their types are left out, as they evaluate strings.
bool is_function_of_tvmscript(std::string_view path) {
  if (path.starts_with("T.")) return contains(intrinsic_names(), path.substr(2));
  if (!path.starts_with("R.")) return false;
  return find_op(path.substr(2)) ||
         contains(Names{"const", "shape", "prim_value", "str", "dtype", "linear", "call_packed"},
                  path.substr(2));
}

// Empty where `name` is a member of `owner` that may be used, and `owner` then becomes that member.
std::string step_into(Host& host, Value& owner, std::string_view name) {
  const std::string_view home = owner.as<Path>() ? owner.as<Path>()->text : Name();
  const bool is_any = script::first_part(home).size() <= 2;
  const bool is_namespace = name == "nn" || name == "image" || name == "vision";
  const auto member = name.starts_with('_') || contains(powerful, name)
                          ? std::nullopt
                          : host.find_attribute(owner, name);
  const bool is_made_up = member && member->as<Path>() && owner.as<Path>() && is_any &&
                          !is_namespace && !is_function_of_tvmscript(member->as<Path>()->text);
  if (!member || member->unknown() || is_made_up) return cat("names ", name);
  owner = *member;
  return "";
}

class Vetter {
 public:
  Vetter(Host& host, python::Scope& scope) : host_(host), scope_(scope) {
    const auto add_members = [&](const Value& value) {
      for (const Class* base :
           value.as<Class>() ? value.as<Class>()->order : std::vector<Class*>()) {
        for (const auto& entry : base->attributes.entries()) {
          if (!entry.key.to_text().starts_with('_')) members_.insert(entry.key.to_text());
        }
      }
    };
    for (const std::string_view type : {"str", "list", "tuple", "dict", "set", "int", "float"})
      add_members(&host.native_class(type));
    for (const std::string_view home : homes_of_classes) {
      for (const std::string_view name : host.member_names(home))
        add_members(host.attribute(host.import_path(home), name));
    }
    for (const Op* op : all_ops()) {
      for (const AttrSpec& attr : op->attrs) members_.insert(attr.name);
    }
    for (const std::string_view name : other_members) members_.insert(name);
    for (const python::Statements text : host.texts) {
      for (const Statement* line : text) find_methods(*line);
    }
  }

  void read_definition(const Statement& definition, bool is_method = false) {
    for_each_expression(definition, [&](const Node* node) {
      if (node != definition.annotation || definition.kind == Statement::Kind::Def) read(node);
    });
    if (definition.kind == Statement::Kind::Class) return read_class(definition);
    frames_.push_back({&host_.locals_of(definition)});
    find_instances(definition, is_method);
    for (const Statement* line : definition.body) read(*line);
    frames_.pop_back();
  }

  void object(std::string reason) {
    if (found.objection.empty()) found.objection = std::move(reason);
  }

  Vetted found;

 private:
  struct Frame {
    const python::Locals* locals;
    // Whether each holds nothing but instances of the script's classes, which may have any attribute.
    HashMap<std::string_view, bool> is_instance{};
  };

  void find_methods(const Statement& outer) {
    for_each_statement(outer, [&](const Statement& statement) {
      host_.spend(1);
      if (statement.kind != Statement::Kind::Class) return true;
      for (const Statement* line : statement.body) {
        if (line->kind == Statement::Kind::Def) methods_.insert(line->name);
      }
      return true;
    });
  }

  // An instance may be asked for any name, so it must inherit none that we have not thought of.
  void check_bases(const Class& type) {
    for (const Class* base : type.order) {
      if (base->path.starts_with("tvm.") && !base->name().starts_with("PyExpr"))
        object(cat("derives from ", base->name()));
    }
  }

  void read_class(const Statement& definition) {
    if (const Value* type = scope_.find(definition.name); type && type->as<Class>())
      check_bases(*type->as<Class>());
    for (const Statement* line : definition.body)
      for_each_bound_name(*line, [&](std::string_view name) { class_names_.insert(name); });
    for (const Statement* line : definition.body) {
      if (line->kind != Statement::Kind::Def) {
        read(*line);
        continue;
      }
      bool has_self = true;
      for (const Node* decorator : line->decorators) {
        if (decorator->kind != Node::Kind::Name || scope_.find(decorator->text) ||
            !contains(Names{"property", "staticmethod", "classmethod"}, decorator->text))
          object("decorates a method");
        has_self = has_self && decorator->text == "property";
      }
      read_definition(*line, has_self);
    }
  }

  void find_instances(const Statement& def, bool is_method) {
    auto& verdicts = frames_.back().is_instance;
    for (const python::Parameter& parameter : def.parameters) {
      verdicts[parameter.name] = is_method && &parameter == def.parameters.begin() &&
                                 parameter.form == python::Parameter::Form::Plain;
    }
    for (const Statement* line : def.body) {
      for_each_statement(*line, [&](const Statement& statement) {
        Statement own_line = statement;
        own_line.body = own_line.handlers = own_line.otherwise = {};
        const bool makes_one =
            statement.kind == Statement::Kind::Assign && statement.name.empty() &&
            statement.target->kind == Node::Kind::Name && makes_instance(statement.value);
        for_each_bound_name(own_line, [&](std::string_view name) {
          bool& verdict = verdicts.try_add(name, true).first;
          verdict = verdict && makes_one;
        });
        return !is_definition(statement);
      });
    }
  }

  const Frame* frame_of(std::string_view name) const {
    for (const Frame& frame : std::views::reverse(frames_)) {
      if (frame.locals->has(name)) return &frame;
    }
    return nullptr;
  }

  bool makes_instance(const Node* node) const {
    const Node* callee = node->kind == Node::Kind::Call ? node->child(0) : nullptr;
    if (!callee || callee->kind != Node::Kind::Name || frame_of(callee->text)) return false;
    const Value* type = scope_.find(callee->text);
    return type ? is_script_class(*type) : callee->text == "super" && node->children.size() == 1;
  }

  bool is_instance(const Node* node) const {
    const Frame* frame = node->kind == Node::Kind::Name ? frame_of(node->text) : nullptr;
    return frame ? value_or(frame->is_instance, node->text) : makes_instance(node);
  }

  void read(const Statement& outer) {
    using enum Statement::Kind;
    for_each_statement(outer, [&](const Statement& statement) {
      if (contains(std::array{Import, Global, Nonlocal, Unsupported}, statement.kind))
        object(cat("has a line that starts with ",
                   statement.text.substr(0, statement.text.find(' '))));
      if (statement.kind == Class) object("has a class inside it");
      if (is_definition(statement)) {
        read_definition(statement);
        return false;
      }
      const bool is_field =
          frames_.empty() && statement.target && statement.target->kind == Node::Kind::Name;
      if (is_field && statement.target->text.starts_with("__"))
        object(cat("names ", statement.target->text));
      for_each_expression(statement, [&](const Node* node) {
        if (!is_field || node != statement.target) read(node);
      });
      return true;
    });
  }

  void read(const Node* node) {
    if (!node) return;
    host_.spend(1);
    switch (node->kind) {
      case Node::Kind::Lambda:
        return read_definition(*static_cast<const python::LambdaNode*>(node)->definition);
      case Node::Kind::Comprehension:
        read(node->child(2));  // The first sequence stands outside it.
        frames_.push_back({&host_.locals_of(*node)});
        for (const Node* part : node->children) read(part);
        return frames_.pop_back();
      case Node::Kind::Name:
      case Node::Kind::Attribute: {
        const Value value = read_dotted(node);
        // A module that is passed on could be asked for anything.
        if (value.as<Path>() && !is_function_of_tvmscript(value.as<Path>()->text))
          object(cat("uses ", node->text, " as a value"));
        if (value.is(&host_.native_class("type"))) object("names type");
        return;
      }
      case Node::Kind::Named:
        return object(node->text == "<subject>" ? "has a match in it" : "has a := in it");
      default: break;
    }
    const bool asks_type = node->kind == Node::Kind::Call && node->children.size() == 2 &&
                           node->child(0)->kind == Node::Kind::Name &&
                           node->child(0)->text == "type" && !scope_.find("type") &&
                           node->child(1)->kind != Node::Kind::Starred;
    for (const Node* part : node->children) {
      if (!asks_type || part != node->child(0)) read(part);
    }
  }

  // What a name of an outer scope is, with any attributes after it; None for anything else.
  Value read_dotted(const Node* node) {
    if (contains(Names{"call_te", "emit_te", "te", "topi", "create_prim_func"}, node->text))
      found.may_make_kernels = true;
    if (node->kind == Node::Kind::Name) {
      if (frames_.empty() && class_names_.contains(node->text))
        object(cat("reads ", node->text, " in the body of its class"));
      return frame_of(node->text) ? Value() : outer(node->text);
    }
    if (node->kind != Node::Kind::Attribute) {
      read(node);
      return {};
    }
    const std::string_view name = node->text;
    Value owner = read_dotted(node->child(0));
    if (is_script_class(owner)) {
      const Value* member = owner.as<Class>()->find(name);
      if (!member || member->as<python::Function>() || name.starts_with("__"))
        object(cat("names ", name, " through its class"));
    } else if (owner.as<Path>() || owner.as<Class>()) {
      object(step_into(host_, owner, name));
      return owner;
    } else if (contains(powerful, name) ||
               (!members_.contains(name) &&
                (name.starts_with("__") || !is_instance(node->child(0))))) {
      object(cat("names ", name));
    } else if (methods_.contains(name) && !is_instance(node->child(0))) {
      // Were the owner a class, the method would take anything for `self`.
      object(cat("names ", name, " on what may be a class"));
    }
    return {};
  }

  Value outer(std::string_view name) {
    if (const Value* value = scope_.find(name)) {
      if (seen_.insert(name)) found.outer_names.emplace_back(name, *value);
      return *value;
    }
    const auto builtin = host_.builtin(name);
    if (!builtin || builtin->unknown() || contains(powerful, name) || name.starts_with('_'))
      object(cat("names ", name));
    return builtin.value_or(Value());
  }

  Host& host_;
  python::Scope& scope_;
  HashSet<std::string_view> members_;
  HashSet<std::string_view> methods_;      // Of all the script's classes.
  HashSet<std::string_view> class_names_;  // What the body of this class binds.
  HashSet<std::string_view> seen_;
  std::vector<Frame> frames_;
};

}  // namespace

Vetted vet(Host& host, const Statement& definition, python::Scope& scope) {
  const ScopedValue same_place(host.place, host.place);
  Vetter vetter(host, scope);
  const std::string_view text = definition.text;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_control = static_cast<unsigned char>(text[at]) < ' ';
    if (is_control && text[at] != '\n' && text[at] != '\t' && text.substr(at, 2) != "\r\n")
      vetter.object("has a control character in it");
  }
  vetter.read_definition(definition);
  return vetter.found;
}

std::string objection_to_import(Host& host, std::string_view path) {
  const std::string_view package = script::first_part(path);
  if (!contains(packages, package)) return cat("names ", package);
  Value value = host.import_path(package);
  for (path.remove_prefix(package.size()); !path.empty();) {
    const std::string_view name = script::first_part(path.substr(1));
    if (std::string objection = step_into(host, value, name); !objection.empty()) return objection;
    path.remove_prefix(name.size() + 1);
  }
  return "";
}

}  // namespace relax::library
