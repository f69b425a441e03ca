#include "core/script/pasted/other_texts.h"

#include <array>

#include "core/script/pasted/outline.h"

namespace relax::script {
namespace {

constexpr size_t nowhere = std::string_view::npos;

struct Sign {
  std::string_view words;
  std::string_view kind;
  std::string_view advice;
};

// Python that has a module at some point.
constexpr std::array<Sign, 8> programs{{
    {"Traceback (most recent call last)", "a Python traceback", "before the line that fails"},
    {"from_onnx(", "code that imports a model from ONNX", "after the import"},
    {"from_exported_program(", "code that imports a model from PyTorch", "after the import"},
    {"from_fx(", "code that imports a model from PyTorch", "after the import"},
    {"torch.nn", "a model in PyTorch", "once TVM has imported it"},
    {"Check failed:", "an error message of TVM's", "before the line that fails"},
    {R"("root_index":)", "what tvm.ir.save_json writes", "after `mod = tvm.ir.load_json(text)`"},
    {R"("type_key":)", "what tvm.ir.save_json writes", "after `mod = tvm.ir.load_json(text)`"},
}};

// A module in a form that we do not read, or a part of one.
constexpr std::array<Sign, 4> wrappings{{
    {R"("cell_type":)", "a part of a Jupyter notebook", "open the whole file"},
    {R"(:\n    @)", "a module as a Python string, with \\n for its line ends",
     "print() the string, and paste what that prints"},
    {"R.dataflow(", "a part of a function", "paste it from its @R.function on"},
    {"T.grid(", "a part of a kernel", "paste it from its @T.prim_func on"},
}};

// Other compilers' languages.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> languages{{
    {"@triton.jit", "a Triton kernel"},
    {"__global__ ", "CUDA source"},
    {"func.func ", "MLIR"},
    {"HloModule ", "XLA's HLO"},
    {"target triple", "LLVM IR"},
    {"ir_version:", "an ONNX model as text"},
    {"aten::", "a TorchScript graph"},
    {"@ti.kernel", "a Taichi kernel"},
    {"@cuda.jit", "a Numba kernel"},
}};

// Languages that look like ours, so that reading them fails at some detail.
constexpr std::string_view tilelang = "TileLang, a language of its own that looks like TVMScript";
constexpr std::string_view early_relax = "Relax as it was written before TVM 0.15";
constexpr std::string_view early_tir = "TIR as early releases of TVM wrote it";
constexpr std::string_view from_tilelang = "paste a PrimFunc that is written with tvm.script";
constexpr std::string_view new_types =
    R"(write a type as R.Tensor((2, 3), "float32"), and R.match_cast for R.match_shape)";
constexpr std::string_view from_later_release = "print the module with TVM 0.15 or later";
constexpr std::array<Sign, 10> lookalikes{{
    {"tilelang.language", tilelang, from_tilelang},
    {"tilelang import language", tilelang, from_tilelang},
    {" T.Kernel(", tilelang, from_tilelang},
    {": Tensor(", early_relax, new_types},
    {": Tensor[(", early_relax, new_types},
    {": R.Tensor[", early_relax, new_types},
    {".match_shape(", early_relax, new_types},
    {"primfn(", early_tir, from_later_release},
    {": ty.handle", early_tir, from_later_release},
    {" tir.block([", early_tir, from_later_release},
}};

// A text whose comments, and perhaps strings, are blanked: what they mention is not what it is.
class Searched {
 public:
  enum class Strings : uint8_t { Count, DoNotCount };

  Searched(const Excerpt& code, Strings strings) : code_(code), text_(code.text()) {
    for (size_t at = 0, end = 0; at < text_.size(); at = std::max(at + 1, end)) {
      end = skip_literal(code.text(), at);
      if (text_[at] == '#' || strings == Strings::DoNotCount)
        text_.replace(at, end - at, end - at, ' ');
    }
  }

  std::optional<SourceRange> find(std::string_view words) const {
    const size_t at = text_.find(words);
    return at == nowhere ? std::nullopt : std::optional(code_.place_of(at, at + words.size()));
  }

  // As in `R.call_tir(f, (x,), (2, 3), dtype="float32")`.
  std::optional<SourceRange> find_early_kernel_call() const {
    constexpr std::string_view call = "call_tir(";
    for (size_t at = 0, end = 0; (at = text_.find(call, end)) != nowhere;) {
      end = next_line(text_, at);
      const std::string_view line = Span{at, end}.in(text_);
      if (has(line, "), dtype=") && !has(line, "Tensor"))
        return code_.place_of(at, at + call.size());
    }
    return std::nullopt;
  }

 private:
  const Excerpt& code_;
  std::string text_;
};

void explain_cut_metadata(const Excerpt& code) {
  constexpr std::string_view quotes = R"(""")";
  constexpr std::string_view opening = R"(load_json(""")";
  constexpr std::string_view closing = R"py(}"""))py";
  const std::string_view text = code.text();
  const size_t begin = text.find(opening);
  const size_t end = text.find(quotes, begin == nowhere ? 0 : begin + opening.size());
  if (begin != nowhere && end == nowhere) {
    fail_at(code.place_of(begin, begin + opening.size()),
            "the text ends inside its metadata, before the module; paste all of it, or print the "
            "module without show_meta");
  }
  constexpr std::string_view relay_opening = "#[metadata]";
  if (const size_t mark = text.rfind(relay_opening);
      mark != nowhere &&
      std::ranges::count(text.substr(mark), '{') > std::ranges::count(text.substr(mark), '}')) {
    fail_at(code.place_of(mark, mark + relay_opening.size()),
            "the text ends inside its metadata; paste all of it, or only what is above this line");
  }
  if (begin == nowhere && end != nowhere && end > 0 && text.substr(end - 1).starts_with(closing)) {
    fail_at(code.place_of(end, end + quotes.size()),
            "the text starts inside its metadata; paste all of it, or only what follows this line");
  }
}

}  // namespace

void refuse_other_encodings(std::string_view text) {
  // A browser that decodes the byte-order mark as UTF-8 gives two replacement characters.
  for (const std::string_view mark : {"\xFF\xFE", "\xFE\xFF", "\uFFFD\uFFFD"}) {
    if (text.starts_with(mark)) text.remove_prefix(mark.size());
  }
  if (text.size() < 4) return;
  const auto is_zero = [&](size_t at) { return text[at] == 0; };
  if (is_zero(0) != is_zero(1) && is_zero(0) == is_zero(2) && is_zero(1) == is_zero(3)) {
    unsupported(
        "this text is in UTF-16, as Windows PowerShell's > writes it, which is not supported; save "
        "it as UTF-8");
  }
}

void explain_unread_text(const Excerpt& code) {
  explain_cut_metadata(code);
  const Searched searched(code, Searched::Strings::DoNotCount);
  const bool has_relax = searched.find(".function").has_value();
  for (const auto& [words, kind, advice] : lookalikes) {
    if (const auto place = kind != early_relax || has_relax ? searched.find(words) : std::nullopt)
      unsupported_at(place, "this is ", kind, ", and is not supported; ", advice);
  }
  if (const auto place = searched.find_early_kernel_call()) {
    unsupported_at(place, "this is ", early_relax, ", and is not supported; write ",
                   R"(R.call_tir(cls.f, (x,), out_sinfo=R.Tensor((2, 3), "float32")))");
  }
}

void explain_lack_of_module(const Excerpt& code) {
  const Searched with_strings(code, Searched::Strings::Count);
  const Searched python(code, Searched::Strings::DoNotCount);
  const auto find = [&](std::string_view words) {
    const bool is_python = words.ends_with('(') || words.ends_with("Module)");
    return (is_python ? python : with_strings).find(words);
  };
  const bool has_function = python.find("def ") || python.find("class ");
  for (const auto& [words, kind, advice] : wrappings) {
    if (const auto place = find(words); place && !(has_function && words.ends_with('(')))
      unsupported_at(place, "this is ", kind, ", which is not supported; ", advice);
  }
  for (const auto& [words, kind, advice] : programs) {
    const auto place = find(words);
    if (!place) continue;
    fail_at(place, "this is ", kind,
            ", which gives no module here; in TVM, run print(mod.script(show_meta=True)) ", advice,
            ", and paste what that prints");
  }
  for (const auto& [words, kind] : languages) {
    if (const auto place = python.find(words))
      unsupported_at(place, "this is ", kind, ", which is not supported; paste TVMScript or Relay");
  }
  const auto place = python.find("def ");
  if (place && (python.find(": R.") || python.find(": T.")))
    fail_at(place, "this function needs @R.function or @T.prim_func above it");
}

}  // namespace relax::script
