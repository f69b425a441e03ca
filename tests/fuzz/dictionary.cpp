#include "tests/fuzz/dictionary.h"

#include <ranges>

#include "core/ir/intrinsics.h"
#include "core/library/bindings.h"
#include "core/ops/registry.h"
#include "core/passes/table.h"
#include "core/python/builtins/builtins.h"
#include "core/relay/ops/op.h"
#include "core/script/read/bindings.h"
#include "tests/fuzz/seeds.h"

namespace relax::fuzz {
namespace {

Dictionary::Words split(std::string_view text) {
  Dictionary::Words words;
  for (size_t at = 0; at < text.size(); at += words.back().size() + 1)
    words.emplace_back(text.substr(at, text.find('|', at) - at));
  return words;
}

Dictionary make_dictionary() {
  Dictionary words{
      .numbers = split("0|0|0|1|1|1|2|2|3|4|5|7|8|-1|-1|-2|-3|-5|31|32|63|64|65|127|128|255|256|"
                       "65536|2147483647|2147483648|-2147483648|4294967295|4294967296|3037000500|"
                       "4611686018427387904|9223372036854775807|9223372036854775806|"
                       "-9223372036854775807|-9223372036854775808|18446744073709551615|"
                       "0.0|0.5|-1.5|1e19|1e39|1e308|1e999|5e-324"),
      .dtypes = split(R"("float32"|"float16"|"float64"|"bfloat16"|"float8_e4m3fn"|"float4_e2m1fn"|)"
                      R"("int64"|"int32"|"int8"|"int4"|"int1"|"uint8"|"uint32"|"uint64"|"bool"|)"
                      R"("void"|""|"handle"|"float32x4"|"int32x4"|"int32xvscalex4")"),
      .values = split(
          R"-(None|True|False|()|[]|{}|""|...|[0]|[0, 0]|[-1]|[1, 0]|[[]]|[None]|(1,)|(0, 2)|"n"|)-"
          R"-("n * m"|"main"|float("nan")|float("inf")|lambda i: i|lambda i, j: (j, i // 2, i % 2)|)-"
          R"-(R.Object|R.Tensor|R.Tensor(ndim=2)|R.Tensor(dtype="float32")|R.Tensor((), "int64")|)-"
          R"-(R.Tensor((0,), "float32")|R.Tensor(("n", "m"), "float32")|R.Tensor((2, 2))|R.Shape|)-"
          R"-(R.Shape(ndim=2)|R.Shape(["n"])|R.Tuple()|R.Prim("int64")|R.Prim(value="n")|)-"
          R"-(R.Callable((), R.Tuple)|R.Callable(..., R.Object)|R.shape([])|R.shape([2, 0])|)-"
          R"-(R.const(0)|R.const(1.5)|R.const([1, 2], "int64")|R.const(True)|R.prim_value(0)|)-"
          R"-(R.prim_value(-1)|R.prim_value(0.5)|R.str("a")|R.dtype("int8")|R.null_value()|)-"
          R"-(R.tuple()|R.ExternFunc("f")|Module.main|T.int64()|T.int64(0)|T.float32(0)|)-"
          R"-(T.bool(True)|T.handle|T.Ramp(0, 1, 4)|T.Broadcast(1, 4)|T.vscale()|range(3)|)-"
          R"-(np.zeros((2, 0))|np.arange(4)|wildcard()|0:2|?|Tensor[(?, 0), int8]|meta[a][0])-"),
      .wrappers = split(
          "($)|[$]|($,)|($, $)|$[0]|$[-1]|$[0:1]|$[::-1]|$.0|$()|*$|-$|~$|not $|$ + 1|$ - 1|$ * 2|"
          "$ + $|$ * $|$ // 2|$ % 3|$ // 0|$ % -1|$ // -1|$ / $|$ ** 63|$ << 63|$ >> 64|$ < $|"
          "$ == $|$ and $|$ * 4611686018427387904|$ + 9223372036854775807|$ - 9223372036854775807|"
          "$ if $ else $|[$ for i in range(2)]|lambda: $|{$: $}|f\"{$}\"|len($)|int($)|$.shape|"
          "$.dtype|$.data|T.int64($)|T.min($, 1)|T.max($, 0)|T.Cast(\"int8\", $)|"
          "T.Cast(\"float32\", $)|T.if_then_else($ < 2, $, 0)|T.ceildiv($, 2)|T.truncmod($, 2)|"
          "R.prim_value($)|R.const($)|R.shape([$])|R.shape_of($)|R.add($, $)|R.unique($)|"
          "R.Tuple($)|Sequential([$])|add($, $)|fn () { $ }"),
      .marks =
          split("(|)|[|]|{|}|,|:|;|.|=|->|@|%|#|\\|\\\n|\"|'|\"\"\"|/*|*/|//|\n|\r\n|\r|\t| |"
                "\f|```|```python\n|>>> |... |\x1b[1;32m|\x1b[|\xEF\xBB\xBF|\xC2\xA0|\xFF|\xE2|"
                "\xE2\x80\x9C|\xF0\x9F\x98\x80|\\x|\\u12|\\N{|0x|1e|_|f\"|r\"|b\"|**|:=|if |"
                "else|break|continue|del |for |while |with | as |def |class |return |import |from "
                "|lambda |let |"
                "fn |match |type |#[metadata]|#[version = \"0.0.5\"]|null"),
      .passes = pass_calls(),
  };
  for (const Op* op : all_ops()) {
    words.operators.push_back(cat("R.", op->name));
    for (const AttrSpec& attr : op->attrs) words.keywords.push_back(cat(attr.name, "="));
  }
  for (const PassRecord& record : all_passes()) {
    for (const PassParameter& parameter : record.parameters)
      words.keywords.push_back(cat(parameter.name, "="));
  }
  for (const std::string_view name : intrinsic_names()) words.intrinsics.push_back(cat("T.", name));
  for (const std::string_view name : relay::op_names()) words.relay_operators.emplace_back(name);
  std::map<std::string_view, std::shared_ptr<Dictionary::Words>> members_by_owner;
  for (const auto& tables : {python::standard_namespaces(), script::tvmscript_namespaces(),
                             library::library_namespaces()}) {
    for (const python::Namespace& owner : std::views::join(tables)) {
      auto& members =
          members_by_owner.try_emplace(owner.path, std::make_shared<Dictionary::Words>())
              .first->second;
      for (const python::Member& member : owner.members)
        words.neighbours.emplace(members->emplace_back(member.name), members);
    }
  }
  // Most of the later passes only have work after these.
  for (int copy = 0; copy < 4; ++copy) {
    for (const char* line : {"LegalizeOps()\n", "LegalizeOps(); FoldConstant()\n",
                             "get_pipeline(\"zero\")\n", "get_pipeline(\"default_build\")\n"})
      words.passes.emplace_back(line);
  }
  return words;
}

}  // namespace

const Dictionary& dictionary() {
  static const Dictionary words = make_dictionary();
  return words;
}

}  // namespace relax::fuzz
