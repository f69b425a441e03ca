// `show`, `script`, `print` and IPython's `Code`.

#include "core/library/bindings.h"
#include "core/script/script.h"

namespace relax::library {
namespace {

using script::node_in;

constexpr size_t most_outputs = 10'000;

bool is_showable(const Value& value) {
  return value.as<ModuleObject>() || node_in<Function>(value) || node_in<PrimFunc>(value);
}

void warn_of_options(Arguments& a) {
  for (const Arguments::Keyword& option : a.keywords) {
    const bool is_usual =
        option.value.is_none() || option.name == "style" || option.name == "show_meta" ||
        (option.value.as<bool>() &&
         option.value.to_bool() ==
             (option.name == "show_all_struct_info" || option.name == "syntax_sugar"));
    if (!is_usual)
      Host::of(a).warn(
          {Severity::Warning, option.value.range.value_or(a.python.place),
           cat("the option ", option.name, " is not supported, so this is printed without it"),
           codes::not_supported});
  }
  a.ignore_rest();
}

Value show(Arguments& a) {
  warn_of_options(a);
  Host::of(a).show(a.self());
  return {};
}

Value text(Arguments& a, bool show_meta) {
  const auto* module = a.self().as<ModuleObject>();
  const script::Dialect dialect = Host::of(a).dialect;
  std::string printed = (module ? print_module(module->module(), show_meta, dialect)
                                : print_function(a.self().to<Expr>(), show_meta, dialect))
                            .text;
  printed.pop_back();
  return printed;
}

Value script_text(Arguments& a) {
  const bool show_meta = a.get("show_meta", false).to_bool();
  warn_of_options(a);
  const Value printed = text(a, show_meta);
  Host::of(a).note_script_text(printed, a.self());
  return printed;
}

Value display_code(Arguments& a) {
  Host::of(a).show(a.get("data", {}));
  a.ignore_rest();
  return {};
}

constexpr Member showable[] = {
    {"show", show},
    {"script", script_text},
    {"__repr__", [](Arguments& a) { return text(a, false); }},
};
constexpr Member display[] = {
    {"Code", display_code},
    {"display",
     [](Arguments& a) {
       a.ignore_rest();
       return Value();
     }},
};

constexpr python::Namespace namespaces[] = {
    python::type("tvm.IRModule", showable),      python::type("tvm.relax.Function", showable),
    python::type("tvm.tirx.PrimFunc", showable), python::module("IPython"),
    python::module("IPython.display", display),
};

}  // namespace

python::Namespaces showing() { return namespaces; }

void Host::note_script_text(const Value& text, const Value& of) {
  // The module may change before the text is shown.
  auto* module = of.as<ModuleObject>();
  script_texts_[text.to_text().data()] = {text.to_text().size(),
                                          module ? make_object<ModuleObject>(*module) : of};
}

bool Host::show(const Value& value) {
  if (value.is_string()) {
    const auto* made = script_texts_.find(value.to_text().data());
    return made && made->first == value.to_text().size() && show(Value(made->second));
  }
  if (!is_showable(value)) return false;
  Output output{.range = place, .dialect = dialect};
  if (auto* module = value.as<ModuleObject>()) {
    module->module();
    output.stage = &modules.stage_of(*module);
    output.dialect = output.stage->input->dialect;
  } else {
    output.function = value.to<Expr>();
    output.stage = modules.stage_showing(output.function);
  }
  add_output(std::move(output));
  return true;
}

void Host::add_output(Output output) {
  if (history.is_exploring) return;
  if (transcript.outputs.size() >= most_outputs)
    throw_error(place, cat("this is past the limit of ", most_outputs, " things shown or printed"),
                codes::past_budget);
  transcript.outputs.push_back(std::move(output));
}

void Host::on_print(const Values& values, std::string_view text) {
  const size_t earlier = transcript.outputs.size();
  std::vector<std::string> others;
  for (const Value& value : values) {
    if (value.unknown()) printed_unknown_ = value.unknown();
    if (!show(value) && value.is_string()) others.emplace_back(value.to_text());
  }
  const bool has_shown = transcript.outputs.size() > earlier;
  if (has_shown && others.empty()) return;
  add_output({.range = place, .text = has_shown ? join(others, " ") + "\n" : std::string(text)});
  // A caption comes before what it names.
  if (has_shown)
    std::rotate(transcript.outputs.begin() + earlier, transcript.outputs.end() - 1,
                transcript.outputs.end());
}

}  // namespace relax::library
