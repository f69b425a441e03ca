#include "core/schedule/trace.h"

#include "core/ir/spelling.h"
#include "core/schedule/records.h"
#include "core/script/print/python_values.h"

namespace relax::schedule {
namespace {

std::string name_of(Ref variable) {
  if (!variable->handle) return cat(variable->is_location ? "l" : "v", variable->position);
  return cat(variable->handle->is_loop ? "l" : "b", variable->position);
}

std::string written(const Attr& value) {
  if (const auto* items = value.as<List<Attr>>())
    return cat("[", join(map_each(*items, [](const Attr& item) { return written(item); })), "]");
  if (const auto* text = value.as<Name>()) return string_literal(*text);
  if (const auto* real = value.as<double>()) return script::python_float(*real);
  if (const auto whole = value.as<Scalar>() ? value.whole_number() : std::nullopt)
    return cat(*whole);
  std::string text = script::print_attr(value);
  // Each result of a map has a comma after it.
  if (value.as<IndexMap>()) {
    text = text.substr(text.find("lambda"));
    text.resize(text.size() - (text.ends_with(",))") ? 3 : 2));
    text += ",)";
  }
  return text;
}

bool has_free_variable(const Argument& argument) {
  const auto is_free = [](Scalar value, Scalars bound) {
    return any_node(value, [&](Scalar part) {
      return part->kind == ScalarKind::Load || (is_var(part) && !contains(bound, part));
    });
  };
  if (const auto* size = argument.value.as<Scalar>()) return is_free(*size, {});
  if (const auto* map = argument.value.as<IndexMap>())
    return std::ranges::any_of(map->outputs, [&](Scalar out) { return is_free(out, map->inputs); });
  return std::ranges::any_of(argument.items,
                             [](const Argument& item) { return has_free_variable(item); });
}

}  // namespace

std::string written(const Argument& argument) {
  if (argument.variable) return name_of(argument.variable);
  if (!argument.is_list) return written(argument.value);
  return cat(
      "[", join(map_each(argument.items, [](const Argument& item) { return written(item); })), "]");
}

std::string written(const Instruction& instruction) {
  const Primitive& primitive = *instruction.primitive;
  std::vector<std::string> arguments;
  for (size_t i = 0; i < instruction.arguments.size(); ++i) {
    const Parameter& parameter = primitive.parameters[i];
    const Argument& argument = instruction.arguments[i];
    if (parameter.type == Parameter::Type::Blocks && argument.items.empty()) continue;
    std::string text = written(argument);
    const std::string inside = argument.is_list ? text.substr(1, text.size() - 2) : text;
    if (parameter.type == Parameter::Type::Buffer) text = cat("(", inside, ")");
    arguments.push_back(
        parameter.form == Parameter::Form::Positional ? inside : cat(parameter.name, "=", text));
  }
  std::string targets = join(map_each(instruction.results, name_of));
  if (primitive.gives == Primitive::Gives::List && instruction.results.size() == 1) targets += ",";
  return cat(targets, targets.empty() ? "" : " = ", "sch.", primitive.name, "(", join(arguments),
             ")");
}

bool has_free_variable(const Instruction& instruction) {
  return std::ranges::any_of(instruction.arguments,
                             [](const Argument& each) { return has_free_variable(each); });
}

}  // namespace relax::schedule
