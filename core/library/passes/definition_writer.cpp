// The part of ArgumentWriter that writes a script's own passes and callbacks: each definition as it
// was written, after all that it takes from around it.

#include "core/library/host.h"
#include "core/library/passes/argument_writer.h"
#include "core/library/passes/python_passes.h"
#include "core/library/passes/vetting.h"
#include "core/python/walk.h"
#include "core/script/pasted/outline.h"

namespace relax {
namespace {

using library::PythonPass;
using python::Statement;
using script::Value;

// A copied script has these itself, as what they stand for here.
constexpr auto usual_names =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"tvm", "tvm"},
                                                                  {"relax", "tvm.relax"},
                                                                  {"R", "tvm.script.relax"},
                                                                  {"np", "numpy"},
                                                                  {"math", "math"}});

// The body may stay as deep as it was.
std::string from_margin(const Statement& definition) {
  const std::string_view text = definition.text;
  const size_t body = definition.body[0]->text.data() - text.data();
  std::string moved;
  for (size_t at = 0, next = 0; at < text.size(); at = next) {
    next = script::next_line(text, at);
    const std::string_view line = text.substr(at, next - at);
    const std::string_view words =
        line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
    const bool is_heading = next <= body && (words.starts_with('@') || words.starts_with("def ") ||
                                             words.starts_with("class "));
    moved += is_heading ? words : line;
  }
  return moved;
}

// The function that `value` is, or that a decorator has made it of.
python::Function* function_behind(const Value& value) {
  const auto* object = script::object_in<PassObject>(value);
  const auto* pass = object ? object->pass.transform.target<PythonPass>() : nullptr;
  return (pass ? pass->function : value).as<python::Function>();
}

// The dotted name by which the script has imported `value` as `name`; empty for none.
std::string imported_path(library::Host& host, std::string_view name, const Value& value) {
  std::string found;
  const auto consider = [&](const std::string& path) {
    if (found.empty() && host.import_path(path).is(value)) found = path;
  };
  const auto look = [&](const Statement& statement) {
    host.spend(1);
    if (statement.kind != Statement::Kind::Import) return true;
    for (const python::Node* binding : statement.value->children) {
      const std::string_view path = binding->child(0)->text;
      if (binding->text == name) consider(std::string(path));
      if (binding->text == "*") consider(cat(path.substr(0, path.size() - 1), name));
    }
    return true;
  };
  for (const python::Statements text : host.texts) {
    for (const Statement* statement : text) for_each_statement(*statement, look);
  }
  for (const auto& [usual, path] : usual_names) {
    if (usual == name) consider(std::string(path));
  }
  return found;
}

std::string import_statement(std::string_view path, std::string_view name) {
  const size_t dot = path.rfind('.');
  const std::string renaming = script::last_part(path) == name ? "" : cat(" as ", name);
  if (dot == std::string_view::npos) return cat("import ", path, renaming);
  return cat("from ", path.substr(0, dot), " import ", path.substr(dot + 1), renaming);
}

}  // namespace

std::string ArgumentWriter::write_python_pass(const Pass& pass, const PythonPass& own) {
  if (const auto* method = own.function.as<python::BoundMethod>()) {
    const auto* instance = method->self.as<python::Instance>();
    const auto* made = instance ? instance->state.as<library::PassInstance>() : nullptr;
    if (made) return write_pass_instance(*instance, *made);
  }
  if (const auto* function = own.function.as<python::Function>()) {
    const Value* named = function->closure->find(function->def.name);
    if (named && !function->def.decorators.empty() && !named->is(own.function) &&
        function_behind(*named) == function)
      return write_name(function->def.name, *named);
  }
  static constexpr std::array decorators{"tvm.transform.module_pass",
                                         "relax.transform.function_pass",
                                         "relax.transform.dataflowblock_pass"};
  return cat(decorators.at(static_cast<size_t>(own.level)), "(", write_function(own.function),
             ", opt_level=", pass.opt_level, ", name=", string_literal(pass.name), ")");
}

std::string ArgumentWriter::write_pass_instance(const python::Instance& instance,
                                                const library::PassInstance& made) {
  const auto is_same = [](const python::Dict::Entry& a, const python::Dict::Entry& b) {
    return a.value.is(b.value);
  };
  if (!std::ranges::equal(instance.attributes.entries(), made.first_attributes, is_same))
    withhold(cat(instance.type->name(), "'s attributes have changed since it was made"));
  const std::string type = write_name(instance.type->name(), instance.type);
  auto arguments =
      map_each(made.positional, [&](const Value& value) { return write_whole(value); });
  for (const auto& keyword : made.keywords) {
    const auto is_letter = [](char c) {
      return c == '_' || std::isalnum(static_cast<unsigned char>(c));
    };
    if (!std::ranges::all_of(keyword.name, is_letter)) withhold("a keyword of it is no name");
    arguments.push_back(cat(keyword.name, "=", write_whole(keyword.value)));
  }
  return cat(type, "(", join(arguments), ")");
}

// A definition cannot do with a part of a value.
std::string ArgumentWriter::write_whole(const Value& value) {
  const auto nested = host_->deeper(1000);
  const std::vector<std::string> earlier = std::exchange(lacks_, {});
  script::check_nesting(value);
  std::string text = write(value);
  if (!lacks_.empty()) withhold(cat("it needs ", lacks_[0], ", which cannot be written out"));
  lacks_ = earlier;
  return text;
}

std::string ArgumentWriter::write_function(const Value& value) {
  if (auto* type = value.as<python::Class>(); type && type->definition)
    return write_name(type->name(), value);
  const auto* function = value.as<python::Function>();
  if (!function) {
    withhold(cat("it needs ", value.describe(), ", which cannot be written out"));
    return "None";
  }
  const Statement& def = function->def;
  if (def.name != "<lambda>") return write_name(def.name, value);
  if (const auto known = variables_.find(function); known != variables_.end())
    return mention(known->second);
  write_needs(def, *function->closure);
  return define(function, "function", {.value = cat("(", def.text, ")")});
}

void ArgumentWriter::write_needs(const Statement& definition, python::Scope& scope) {
  const auto nested = host_->deeper(2000);
  const library::Vetted vetted = vet(*host_, definition, scope);
  if (!vetted.objection.empty())
    withhold(
        cat(definition.name, " ", vetted.objection, ", which the playground cannot vouch for"));
  may_make_kernels_ = may_make_kernels_ || vetted.may_make_kernels;
  for (const auto& [name, value] : vetted.outer_names) write_name(name, value);
}

std::string ArgumentWriter::write_name(std::string_view name, const Value& value) {
  const auto [entry, is_new] = script_names_.try_emplace(std::string(name), value);
  if (!entry->second.is(value)) withhold(cat("the name ", name, " stands for two things"));
  if (!is_new) return mention(entry->first);

  python::Scope& globals = host_->scope->globals();
  const Value* global = globals.find(name);
  SetupStatement statement{.name = std::string(name), .is_in_script = global && global->is(value)};
  const python::Function* function = function_behind(value);
  const auto* type = value.as<python::Class>();
  const Statement* definition = type ? type->definition : nullptr;
  if (function) definition = &function->def;
  const std::string path = definition || !value.object() ? "" : imported_path(*host_, name, value);
  const auto usual =  // NOLINT(readability-qualified-auto): an iterator
      std::ranges::find(usual_names, name, [](const auto& each) { return each.first; });
  const bool is_taken = usual != usual_names.end() ? !host_->import_path(usual->second).is(value)
                                                   : name == "mod" || name == "Module";
  if (is_taken) withhold(cat("it needs the name ", name, ", which a copied script has for itself"));

  if (definition && definition->name == name) {
    const Value* own = function ? function->closure->find(name) : global;
    if (!own || !own->is(value)) withhold(cat("the name ", name, " stands for two things"));
    write_needs(*definition, function ? *function->closure : globals);
    statement.source = from_margin(*definition);
  } else if (!path.empty()) {
    if (const std::string objection = library::objection_to_import(*host_, path);
        !objection.empty())
      withhold(cat("it ", objection, ", which the playground cannot vouch for"));
    may_make_kernels_ = may_make_kernels_ || path.starts_with("tvm.te");
    statement.source = import_statement(path, name);
  } else {
    statement.value = write_whole(value);
  }
  setup_.push_back(std::move(statement));
  return std::string(name);
}

}  // namespace relax
