#include "core/driver/pipeline/argument_writer.h"

#include <cmath>
#include <set>

#include "core/driver/pipeline/statement_text.h"
#include "core/driver/views/words.h"
#include "core/ir/omitted_values.h"

namespace relax {
namespace {

using script::Value;

// A name lets a short text stand for a great deal, many times over.
constexpr size_t longest_value = 4000;
constexpr size_t longest_inline_text = 200;

std::string python_float(double number) {
  return std::isfinite(number) ? float_literal(number) : cat("float(", float_literal(number), ")");
}

std::string python_number(Scalar literal) {
  if (literal->dtype.is_bool()) return literal->int_value != 0 ? "True" : "False";
  if (literal->dtype.is_uint()) return cat(static_cast<uint64_t>(literal->int_value));
  return literal->kind == ScalarKind::Float ? python_float(literal->float_value)
                                            : cat(literal->int_value);
}

bool append_array(std::string& out, const TensorData& data) {
  const std::string shape = cat("(", join(data.shape), data.shape.size() == 1 ? ",)" : ")");
  const std::string dtype = cat('"', data.dtype, '"');
  if (is_omitted(data)) {
    out += cat("np.random.uniform(size=", shape, ").astype(", dtype, ")");
    return true;
  }
  const auto& bytes = data.bytes;
  if (data.size() > 0 &&
      std::equal(bytes.begin() + data.dtype.bytes(), bytes.end(), bytes.begin())) {
    out += cat("np.full(", shape, ", ", python_number(data.element(0)), ", ", dtype, ")");
    return true;
  }
  if (data.size() > longest_value) return false;
  out += "np.array([";
  for (size_t i = 0; i < data.size(); ++i)
    out += cat(i > 0 ? ", " : "", python_number(data.element(i)));
  out += cat("], ", dtype, ")", data.shape.size() == 1 ? "" : cat(".reshape(", shape, ")"));
  return true;
}

Value list_of(const std::vector<std::string>& names) {
  return script::Items{map_each(names, [](const std::string& name) { return Value(Name(name)); }),
                       true};
}

}  // namespace

void ArgumentWriter::note_definition(const python::Statement& statement) {
  for (const std::string_view name : names_bound_by(statement))
    definitions_[name].push_back(extent_of(statement, text_));
}

std::vector<WrittenArgument> ArgumentWriter::arguments_of(const Pass& pass) {
  if (!pass.given) {
    // A rewriter is named by the expression that gives it.
    if (pass.transform) define_names_in(pass.name, text_.size());
    return {};
  }
  std::vector<WrittenArgument> arguments;
  for (const PassParameter& parameter : find_pass(pass.name)->parameters) {
    const auto given = pass.given->values.find(parameter.name);
    if (given == pass.given->values.end()) continue;
    std::string value = write(parameter.name, given->second);
    if (value != parameter.fallback)
      arguments.push_back({std::string(parameter.name), std::move(value)});
  }
  return arguments;
}

std::vector<WrittenArgument> ArgumentWriter::arguments_of(const PassOptions& options) {
  std::vector<WrittenArgument> arguments{{"opt_level", cat(options.opt_level)}};
  const auto add = [&](std::string_view name, const Value& value) {
    arguments.push_back({std::string(name), write(name, value)});
  };
  if (!options.required_passes.empty()) add("required_pass", list_of(options.required_passes));
  if (!options.disabled_passes.empty()) add("disabled_pass", list_of(options.disabled_passes));
  const script::Dict config{
      map_each(options.config, [](const NamedAttr& entry) { return entry.name; }),
      map_each(options.config, [](const NamedAttr& entry) { return Value::of(entry.value); })};
  if (!options.config.empty()) add("config", config);
  return arguments;
}

std::string ArgumentWriter::write(std::string_view name, const Value& value) {
  std::string text;
  if (append_value(text, value) || !value.range) return text;
  const SourceRange range = *value.range;
  if (const auto held = long_arguments_.find(range); held != long_arguments_.end())
    return held->second;
  define_names_in(text_.substr(range.begin, range.end - range.begin), range.begin);
  text = dedented(text_, range);
  if (text.size() <= longest_inline_text) return text;
  std::string variable = cat(name, "_", long_arguments_.size() + 1);
  while (definitions_.contains(variable)) variable += '_';
  setup_.push_back(cat(variable, " = ", text));
  return long_arguments_[range] = variable;
}

bool ArgumentWriter::append_value(std::string& out, const Value& value) {
  if (value.range && out.size() > longest_value) return false;
  if (const auto* items = value.as<script::Items>()) {
    out += items->is_list ? "[" : "(";
    if (!append_values(out, items->values)) return false;
    out += items->is_list ? "]" : items->values.size() == 1 ? ",)" : ")";
  } else if (const auto* table = value.as<script::Dict>()) {
    if (!append_values(out += '{', table->values, table->keys)) return false;
    out += '}';
  } else if (const auto* object = value.as_object<PassObject>()) {
    return append_pass(out, object->pass);
  } else if (const auto* expr = value.as<Expr>()) {
    return (*expr)->as<Constant>() && append_array(out, (*expr)->as<Constant>()->data);
  } else if (const auto* text = value.as<Name>()) {
    if (value.range && text->size() > longest_value) return false;
    out += string_literal(*text);
  } else if (const auto* flag = value.as<bool>()) {
    out += *flag ? "True" : "False";
  } else if (const auto* whole = value.as<int64_t>()) {
    append(out, *whole);
  } else if (const auto* real = value.as<double>()) {
    out += python_float(*real);
  } else if (value.is_none()) {
    out += "None";
  } else {
    return false;
  }
  return true;
}

bool ArgumentWriter::append_values(std::string& out, List<Value> values, List<Name> keys) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (i > 0) out += ", ";
    if (!keys.empty()) out += string_literal(keys[i]) + ": ";
    if (!append_value(out, values[i])) return false;
  }
  return true;
}

bool ArgumentWriter::append_pass(std::string& out, const Pass& pass) {
  if (pass.transform || pass.given) {
    const auto arguments = map_each(arguments_of(pass), [](const WrittenArgument& argument) {
      return cat(argument.name, "=", argument.value);
    });
    out += pass.given ? cat(pass.name, "(", join(arguments), ")") : pass.name;
    return true;
  }
  out += "Sequential([";
  for (const Pass& stage : pass.stages) {
    if (&stage != pass.stages.data()) out += ", ";
    append_pass(out, stage);
  }
  out += cat("]", pass.opt_level == 0 ? "" : cat(", opt_level=", pass.opt_level), ")");
  return true;
}

void ArgumentWriter::define_names_in(std::string_view code, size_t offset) {
  std::set<SourceRange> needed;
  std::vector<std::pair<std::string_view, size_t>> waiting{{code, offset}};
  std::vector<std::pair<SourceRange, std::string_view>> bound;
  while (!waiting.empty()) {
    const auto [text, place] = waiting.back();
    waiting.pop_back();
    for (Words words(text); const auto word = words.next();) {
      const auto all = definitions_.find(word->text.substr(0, word->text.find('.')));
      if (all == definitions_.end()) continue;
      const auto later = std::ranges::upper_bound(all->second, place, {}, &SourceRange::end);
      if (later == all->second.begin() || in_force_[all->first] == later[-1]) continue;
      const SourceRange latest = later[-1];
      bound.emplace_back(latest, all->first);
      if (needed.insert(latest).second)
        waiting.emplace_back(text_.substr(latest.begin, latest.end - latest.begin), latest.begin);
    }
  }
  for (const SourceRange range : needed) setup_.push_back(dedented(text_, range));
  std::ranges::sort(bound);
  for (const auto& [range, name] : bound) in_force_[name] = range;
}

}  // namespace relax
