#include "core/script/pasted/other_texts.h"

#include <array>

#include "core/script/pasted/outline.h"

namespace relax::script {
namespace {

struct Sign {
  std::string_view words;
  std::string_view kind;
  std::string_view advice;
};

// Python that has a module at some point.
constexpr std::array<Sign, 12> programs{{
    {"Traceback (most recent call last)", "a Python traceback", "before the line that fails"},
    {"BlockBuilder(", "code that builds a module with a BlockBuilder", "after `mod = bb.get()`"},
    {"export_tvm(", "a model for TVM's nn front end", "after `mod, _ = model.export_tvm(...)`"},
    {"from_onnx(", "code that imports a model from ONNX", "after the import"},
    {"from_exported_program(", "code that imports a model from PyTorch", "after the import"},
    {"from_fx(", "code that imports a model from PyTorch", "after the import"},
    {"nn.Module)", "a model in Python", "once TVM has imported it"},
    {"relax.Var(", "code that builds a module from Relax's classes", "once it is built"},
    {"te.placeholder(", "a tensor expression", "after `mod = te.create_prim_func([...])`"},
    {"Check failed:", "an error message of TVM's", "before the line that fails"},
    {R"("root_index":)", "what tvm.ir.save_json writes", "after `mod = tvm.ir.load_json(text)`"},
    {R"("type_key":)", "what tvm.ir.save_json writes", "after `mod = tvm.ir.load_json(text)`"},
}};

// A module in a form that we do not read, or a part of one.
constexpr std::array<Sign, 4> wrappings{{
    {R"("cell_type":)", "a Jupyter notebook", "paste the code of its cells"},
    {R"(:\n    @)", "a module as a Python string, with \\n for its line ends",
     "print() the string, and paste what that prints"},
    {"R.dataflow(", "a part of a function", "paste it from its @R.function on"},
    {"T.grid(", "a part of a kernel", "paste it from its @T.prim_func on"},
}};

}  // namespace

void explain_lack_of_module(const Excerpt& code) {
  const std::string_view text = code.text();
  const auto place_of = [&](std::string_view words) {
    return code.place_of(text.find(words), text.find(words) + words.size());
  };
  // The reader has more to say of a function that only lacks its decorator.
  const bool has_function = has(text, "def ") || has(text, "class ");
  for (const auto& [words, kind, advice] : wrappings) {
    if (has(text, words) && !(has_function && words.ends_with('(')))
      unsupported_at(place_of(words), "this is ", kind, ", which is not supported; ", advice);
  }
  for (const auto& [words, kind, advice] : programs) {
    if (!has(text, words)) continue;
    fail_at(place_of(words), "this is ", kind,
            ", not a module, and Python is never run here; run print(mod.script(show_meta=True)) ",
            advice, ", and paste what that prints");
  }
  if (!has_function && !has(text, "R.") && !has(text, "@I.")) {
    fail_at(SourceRange{},
            "there is no module here; paste one that starts with @I.ir_module, or an @R.function");
  }
}

}  // namespace relax::script
