#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/driver/run.h"
#include "core/driver/views/figures.h"
#include "core/driver/views/graph.h"

namespace relax {
namespace {

using testing::ElementsAre;
using testing::IsSupersetOf;

// Each tensor has 32 bytes.
const std::string model = R"(@R.function
def main(x: R.Tensor((2, 4), "float32"), w: R.Tensor((4, 4), "float32")):
    with R.dataflow():
        a = R.matmul(x, w)
        b = R.nn.relu(a)
        c = R.matmul(b, w)
        d = R.nn.relu(c)
        R.output(d)
    return d
)";
const std::string to_groups = "LegalizeOps, AnnotateTIROpPattern, FuseOps";
const std::string to_plan =
    "LegalizeOps, ToNonDataflow, RemovePurityChecking, CallTIRRewrite, StaticPlanBlockMemory";

std::vector<std::string> edges_of(const DataflowGraph& graph) {
  return map_each(graph.edges, [&](const DataflowGraph::Edge& edge) {
    return cat(graph.nodes[edge.from].label, " ", edge.label, " ", graph.nodes[edge.to].label);
  });
}

TEST(Graph, EdgesGoThroughTuples) {
  std::string text = model;
  const relax::Run run(
      text.replace(text.find("c = R.matmul(b"), 14, "t = (x, b); c = R.matmul(t[1]"), "");
  EXPECT_THAT(edges_of(graph_of(run.module(0), "main")),
              ElementsAre("x (2, 4) matmul", "w (4, 4) matmul", "matmul (2, 4) nn.relu",
                          "nn.relu (2, 4) matmul", "w (4, 4) matmul", "matmul (2, 4) nn.relu",
                          "nn.relu (2, 4) return"));
}

TEST(Graph, HasUpTo200000Nodes) {
  // Each call draws the thousand operators of its function. The input and the result are nodes too.
  const auto with_nodes = [](size_t count) {
    const auto lines = [](size_t times, std::string_view line) {
      return join(std::vector(times, line), "");
    };
    const std::string_view heading = "(x: R.Tensor((8,), 'float32')):\n";
    return cat("@I.ir_module\nclass Module:\n @R.function(private=True)\n def fused", heading,
               "  R.func_attr({'Primitive': True})\n", lines(1000, "  x = R.exp(x)\n"),
               "  return x\n @R.function\n def main", heading,
               lines(199, "  x = Module.fused(x)\n"), lines(count - 199'002, "  x = R.exp(x)\n"),
               "  return x\n");
  };
  const relax::Run under(with_nodes(200'000), "");
  EXPECT_EQ(graph_of(under.module(0), "main").nodes.size(), 200'000U);
  const relax::Run over(with_nodes(200'001), "");
  EXPECT_THAT([&] { graph_of(over.module(0), "main"); },
              testing::ThrowsMessage<Diagnostic>(testing::HasSubstr("limit of 200000 nodes")));
}

TEST(Graph, EachCallOfAFusedFunctionIsABoxWithItsOwnOrigins) {
  const relax::Run run(model, to_groups);
  EXPECT_THAT(graph_subjects(run.module(3)), ElementsAre("main"));
  const DataflowGraph graph = graph_of(run.module(3), "main");
  std::vector<std::string> boxed;
  for (const DataflowGraph::Node& node : graph.nodes) {
    for (const SourceRange range : node.group ? node.origins.ranges() : std::vector<SourceRange>())
      boxed.push_back(cat(*node.group, model[range.begin]));
  }
  EXPECT_THAT(boxed, ElementsAre("0a", "0b", "1c", "1d"));
}

TEST(Graph, AnyTrueValueMarksAFunctionAsFused) {
  const relax::Run run(R"(@R.function
def main(x: R.Tensor((4,), "float32")):
    R.func_attr({"Primitive": [0.5]})
    return R.exp(x))",
                       "");
  EXPECT_THAT(graph_subjects(run.module(0)), ElementsAre());
}

TEST(Graph, ALoweredCallFeedsTheUsersOfWhatItFills) {
  const relax::Run run(model, to_plan);
  EXPECT_THAT(edges_of(graph_of(run.module(5), "main")),
              IsSupersetOf({"matmul (2, 4) relu", "relu (2, 4) matmul", "relu (2, 4) return"}));
}

TEST(Figures, FusionSavesCallsAndMemory) {
  const relax::Run run(model, to_groups + ", FuseTIR");
  const auto numbers = [&](size_t state) {
    const Figures figures = figures_of(run.module(state));
    return cat(figures.calls, " ", figures.kernels, " ", figures.intermediate_bytes);
  };
  EXPECT_THAT((std::vector{numbers(0), numbers(1), numbers(4)}),
              ElementsAre("4 0 96", "4 2 96", "2 1 32"));
}

TEST(Figures, TensorsOfOneStorageDoNotOverlap) {
  const relax::Run run(model, to_plan);
  EXPECT_EQ(figures_of(run.module(4)).intermediate_bytes, 96);
  const Figures figures = figures_of(run.module(5));
  EXPECT_EQ(figures.intermediate_bytes, 64);
  EXPECT_EQ(figures.calls, 4);
  ASSERT_EQ(figures.storages.size(), 2);
  const std::vector<Storage::Tensor>& shared = figures.storages[0].tensors;
  ASSERT_EQ(shared.size(), 2);
  EXPECT_LT(shared[0].first, shared[0].last);
  EXPECT_LT(shared[0].last, shared[1].first);
}

TEST(Figures, AnExternalFunctionIsNotJudgedByAPartOfItsName) {
  const relax::Run run(R"(@R.function(pure=False)
def main(x: R.Tensor((8,), "float32")):
    y = R.call_packed("not_inplace", x, sinfo_args=R.Tensor((8,), "float32"))
    return R.exp(y)
)",
                       "");
  EXPECT_EQ(figures_of(run.module(0)).intermediate_bytes, 32);
}

TEST(Figures, SymbolicSizesAreSaidToBeLeftOut) {
  std::string symbolic = model;
  const relax::Run run(symbolic.replace(symbolic.find("(2,"), 2, "(\"n\""), "");
  EXPECT_TRUE(figures_of(run.module(0)).has_unknown_sizes);
}

}  // namespace
}  // namespace relax
