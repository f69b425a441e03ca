// What the core tells an editor: how each step was called, and the structure of both texts.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/driver/pipeline/listing.h"
#include "core/driver/run.h"
#include "core/driver/views/short_type.h"
#include "core/driver/views/text_outline.h"

namespace relax {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string module = R"(@R.function
def main(x: R.Tensor((4,), "float32"), w: R.Tensor((2, 2), "int32")):
    return R.exp(x)
)";

std::string text_of(std::string_view text, SourceRange range) {
  return std::string(text.substr(range.begin, range.end - range.begin));
}

std::string spelled(const std::vector<WrittenArgument>& arguments) {
  return join(
      map_each(arguments, [](const auto& each) { return cat(each.name, "=", each.value); }));
}

std::string arguments_in(std::string_view pipeline) {
  return spelled(relax::Run(module, pipeline).steps().at(0).invocation.arguments);
}

TEST(Invocation, WritesArgumentsFromTheirValues) {
  EXPECT_EQ(arguments_in("FuseOps"), "");
  EXPECT_EQ(arguments_in("FuseOps(-1)"), "");
  EXPECT_EQ(arguments_in("n = 1\nrelax.transform.FuseOps(n + 1)"), "fuse_opt_level=2");
  EXPECT_EQ(arguments_in(R"(BindParams('main', {"x": tvm.nd.array(np.ones(4, "float32"))}))"),
            R"(func_name="main", params={"x": np.full((4,), 1.0, "float32")})");
  EXPECT_EQ(arguments_in(R"(BindParams("main", {"w": R.const([[1, 2], [3, 4]])}))"),
            R"(func_name="main", params={"w": np.array([1, 2, 3, 4], "int32").reshape((2, 2))})");
  EXPECT_EQ(
      arguments_in(R"(ApplyPassToFunction(Sequential([FuseOps(1), Normalize]), "m"))"),
      R"(transform=Sequential([FuseOps(fuse_opt_level=1), Normalize()]), func_name_regex="m")");
}

std::vector<std::string> setup_of(const Step& step) {
  return map_each(step.invocation.setup,
                  [](const SetupStatement& each) { return cat(each.name, " = ", each.value); });
}

TEST(Invocation, DefinesEachPartOfAPatternOnce) {
  const relax::Run run(module, R"(
    a = wildcard()
    unused = 1
    p = is_op("relax.exp")(a + a)
    FuseOpsByPattern([("npu.p", p)])
    FuseOpsByPattern([("npu.q", p)])
    p = p | a
    FuseOpsByPattern([("npu.r", p)]))");
  ASSERT_EQ(run.steps().size(), 3);
  EXPECT_EQ(spelled(run.steps()[0].invocation.arguments), R"(patterns=[("npu.p", pattern_3)])");
  EXPECT_THAT(setup_of(run.steps()[0]),
              ElementsAre("pattern_1 = wildcard()",
                          R"x(pattern_2 = is_op("relax.add")(pattern_1, pattern_1))x",
                          R"x(pattern_3 = is_op("relax.exp")(pattern_2))x"));
  EXPECT_THAT(setup_of(run.steps()[1]), IsEmpty());
  EXPECT_THAT(setup_of(run.steps()[2]), ElementsAre("pattern_4 = (pattern_3 | pattern_1)"));
}

TEST(Invocation, WithholdsAFunctionThatNamesWhatWeLack) {
  const relax::Run run(module, R"(
    RunCodegen({"npu": {"a": lambda: never_run(), "b": R.Tensor(("n",), "int8")}}))");
  const Invocation& invocation = run.steps().at(0).invocation;
  EXPECT_THAT(invocation.withheld, testing::HasSubstr("never_run"));
}

std::string objection_to_class(std::string_view definition) {
  const std::string pipeline = cat("class Other: pass\n", definition, R"(
RunCodegen({"npu": {"a": lambda: Own()}}))");
  return relax::Run(module, pipeline).steps().at(0).invocation.withheld;
}

TEST(Invocation, WithholdsAClassThatCouldAskAStrangerForAnyName) {
  using testing::HasSubstr;
  EXPECT_EQ(objection_to_class("class Own:\n def append(self): return self.size, self.append()"),
            "");
  EXPECT_THAT(objection_to_class(
                  "class Own:\n def append(self): return self.tofile, type(self).append([])"),
              HasSubstr("may be a class"));
  EXPECT_THAT(objection_to_class("class Own:\n Other = list\n x = Other().tofile if 0 else 1"),
              HasSubstr("in the body of its class"));
  EXPECT_THAT(objection_to_class("class Own(tvm.relax.frontend.nn.Module): pass"),
              HasSubstr("derives from Module"));
}

TEST(Invocation, WritesALongValueOnce) {
  std::string pipeline = "a = [1, 1]\n";
  for (int doubling = 0; doubling < 12; ++doubling) pipeline += "a = [a, a]\n";
  const relax::Run run(module, pipeline + R"(RunCodegen({"npu": {"a": a}}))");
  EXPECT_LT(join(setup_of(run.steps().at(0))).size(), 2000);
}

TEST(Invocation, NestsGroups) {
  const std::string pipeline = R"(Normalize()
with PassContext(opt_level=3, disabled_pass=["FuseOps"], config={"relax.FuseOps.max_depth": 2}):
    Sequential([Sequential([]), zero_pipeline(), Normalize()], name="mine")
)";
  const relax::Run run(module, pipeline);
  const auto groups = map_each(run.groups(), [&](const StepGroup& group) {
    return cat(group.name, "(", spelled(group.arguments), ") in ", group.parent.value_or(9));
  });
  EXPECT_THAT(groups, ElementsAre(R"(PassContext(opt_level=3, disabled_pass=["FuseOps"], )"
                                  R"(config={"relax.FuseOps.max_depth": 2}) in 9)",
                                  "mine() in 0", "get_pipeline() in 1"));
  EXPECT_EQ(text_of(pipeline, run.groups()[2].call), "zero_pipeline()");
  EXPECT_THAT(
      map_each(run.steps(), [](const Step& step) { return step.invocation.group.value_or(9); }),
      ElementsAre(9, 2, 2, 2, 2, 2, 1));
  EXPECT_EQ(run.steps()[4].invocation.context, 0);
  EXPECT_FALSE(run.steps()[4].invocation.is_enabled);
}

TEST(Invocation, PlacesAScriptsStepsInTheScript) {
  const std::string script = R"(@I.ir_module
class M:
    @R.function
    def main(x: R.Tensor((4,), "float32")):
        return x
out = relax.transform.LegalizeOps()(M)
)";
  const SourceRange call = relax::Run(script, "").steps().at(0).invocation.call;
  EXPECT_EQ(call.source, Source::Module);
  EXPECT_EQ(text_of(script, call), "relax.transform.LegalizeOps()");
}

TEST(Invocation, NamesARefusedPass) {
  EXPECT_EQ(relax::Run(module, "relax.transform.MetaScheduleTuneTIR()").error().value().subject,
            "MetaScheduleTuneTIR");
}

std::vector<std::string> codes_in(const PipelineListing& listing) {
  return map_each(listing.entries, [](const ListedEntry& entry) {
    return cat(entry.is_enabled ? "" : "off: ", entry.code);
  });
}

std::vector<std::string> listed(std::string_view text) { return codes_in(list_pipeline(text)); }

TEST(Listing, SplitsStatements) {
  EXPECT_THAT(listed(""), IsEmpty());
  EXPECT_THAT(listed("A, B(1, 2),\nC; D()"), ElementsAre("A", "B(1, 2)", "C", "D()"));
  EXPECT_THAT(listed("  @T.prim_func\n  def f():\n    pass\n  A(\n    1)"),
              ElementsAre("@T.prim_func\ndef f():\n  pass", "A(\n  1)"));
  EXPECT_THROW(list_pipeline("A(\nB()"), Diagnostic);
}

TEST(Listing, TellsSwitchedOffPassesFromProse) {
  EXPECT_THAT(listed("# FuseOps\n#Tune(2)  # why\nC('#')"),
              ElementsAre("off: FuseOps", "off: Tune(2)", "C('#')"));
  EXPECT_THAT(listed("# with P():\n#     A()\n# \n#     B()\n# sch.split(i)"),
              ElementsAre("off: with P():\n    A()\n\n    B()", "off: sch.split(i)"));
  EXPECT_THAT(listed("# TODO(anna)\n# Note(anna)\n# FIXME()\n# TODO: x = 1\n# O(n)\n# cleaning\n"
                     "# FuseOps is slow (see\n# below"),
              IsEmpty());
}

TEST(Listing, KeepsCommentsWithTheirEntries) {
  const PipelineListing listing =
      list_pipeline("# first\nA()  # about A\n\n# second\nB()\n# last\n");
  EXPECT_THAT(listing.entries.at(0).above, ElementsAre("# first"));
  EXPECT_EQ(listing.entries.at(0).remark, "# about A");
  EXPECT_THAT(listing.entries.at(1).above, ElementsAre("", "# second"));
  EXPECT_THAT(listing.below, ElementsAre("# last"));
}

TEST(Listing, LooksInsideBlocksAndLists) {
  const PipelineListing listing = list_pipeline(R"(with PassContext(opt_level=3):
    seq = Sequential([
        FuseOps(),
        # FuseTIR(),
    ], name="mine")
    # seq
# Normalize()
)");
  ASSERT_EQ(listing.entries.size(), 2);
  const PipelineListing& block = *listing.entries[0].body;
  EXPECT_EQ(block.head, "with PassContext(opt_level=3):");
  EXPECT_EQ(codes_in(block).at(1), "off: seq");
  const PipelineListing& list = *block.entries[0].body;
  EXPECT_EQ(cat(list.head, "|", list.tail), R"(seq = Sequential([|], name="mine"))");
  EXPECT_THAT(codes_in(list), ElementsAre("FuseOps()", "off: FuseTIR()"));
}

TEST(Listing, TakesCallsApart) {
  const auto call = [](std::string_view text) { return list_pipeline(text).entries.at(0).call; };
  const ListedCall legalize =
      call(R"(relax.transform.LegalizeOps(None, skip_ops=['a', r"\d"]))").value();
  EXPECT_EQ(legalize.pass, "LegalizeOps");
  EXPECT_EQ(legalize.arguments.at(0).code, "None");
  EXPECT_EQ(legalize.arguments.at(1).keyword, "skip_ops");
  EXPECT_THAT(legalize.arguments.at(1).strings.value(), ElementsAre("a", "\\d"));
  for (const char* text :
       {"FuseOps(1  # why\n)", "FuseOps(**options)", "Unknown()", "FuseOps()(1)"})
    EXPECT_FALSE(call(text)) << text;
}

const std::string printed = R"(@I.ir_module
class Module:
    @T.prim_func(private=True)
    def exp(A: T.Buffer((T.int64(4),), "float32"), h: T.handle):
        for i, j in T.grid(4, 1):
            A[i] = T.exp(A[j])

    @R.function
    def main(x: R.Tensor((4,), dtype="float32")) -> R.Object:
        cls = Module
        y = R.call_tir(cls.exp, (x,), out_sinfo=R.Tensor((4,), dtype="float32"))
        z: R.Object = R.f(y, x=x)  # y
        return z

# Metadata omitted.
)";

TEST(TextOutline, FindsFunctionsAndTypes) {
  const TextOutline outline = outline_of_text(printed, false, false);
  ASSERT_EQ(outline.functions.size(), 2);
  const auto& [kernel, main] = std::pair(outline.functions[0], outline.functions[1]);
  EXPECT_TRUE(kernel.is_prim_func && !main.is_prim_func);
  EXPECT_EQ(kernel.parameter_count, 2);
  EXPECT_EQ(text_of(printed, {main.parameters_begin, main.parameters_end}),
            R"(x: R.Tensor((4,), dtype="float32"))");
  EXPECT_THAT(text_of(printed, {main.begin, main.end}),
              testing::AllOf(testing::StartsWith("@R.function"), testing::EndsWith("return z")));
  const auto types = map_each(outline.types, [&](const TextOutline::Type& type) {
    const std::string& label = outline.labels[type.label];
    return text_of(printed, {type.lead, label.empty() ? type.end : type.begin}) + label;
  });
  EXPECT_THAT(types, ElementsAre(": f32[4]", ": T.handle", ": f32[4]", " -> R.Object", "f32[4]",
                                 ": R.Object"));
}

// Each use, with the line of its definition.
std::string uses_in(std::string_view text, bool is_relay) {
  std::vector<std::string> uses;
  for (const auto& [begin, end, definition] : outline_of_text(text, is_relay, true).mentions) {
    if (begin == definition) continue;
    uses.push_back(
        cat(text_of(text, {begin, end}), std::ranges::count(text.substr(0, definition), '\n') + 1));
  }
  return join(uses, " ");
}

TEST(TextOutline, TiesNamesToTheirDefinitions) {
  EXPECT_EQ(uses_in(printed, false), "A4 i5 A4 j5 exp4 x9 y11 x9 z12");
  EXPECT_EQ(uses_in("def @main(%x: bool /* ty=bool */) {\n  %t = @f(%x);\n  %t.0\n}\n"
                    "def @f(%x: bool) {\n  (%x,)\n}\n",
                    true),
            "f5 %x1 %t2 %x5");
}

TEST(TextOutline, TakesAnyText) {
  for (size_t length = 0; length <= printed.size(); ++length) {
    for (const bool is_relay : {false, true}) {
      const std::string cut = printed.substr(0, length);
      for (const auto& type : outline_of_text(cut, is_relay, true).types)
        EXPECT_TRUE(type.lead <= type.begin && type.begin < type.end && type.end <= length);
    }
  }
}

TEST(TextOutline, ShortensTypes) {
  EXPECT_EQ(short_type(R"(R.Tensor(("n", 64), dtype="bfloat16"))"), "bf16[n,64]");
  EXPECT_EQ(short_type(R"(R.Tensor((2,), dtype="uint8", vdevice="cuda:0"))"), "u8[2]…");
  EXPECT_EQ(short_type(R"(R.Tuple(R.Tensor((), dtype="bool"), R.Object))"), "(bool[], R.Object)");
  EXPECT_EQ(short_type("Tensor[(1, 3), int8]"), "i8[1,3]");
  EXPECT_EQ(short_type(R"(R.Tensor(dtype="float32", ndim=2))"), "");
}

}  // namespace
}  // namespace relax
