#include "wasm/views.h"

#include <array>

#include "core/driver/views/figures.h"
#include "core/driver/views/graph.h"

namespace relax {

json graph_json(const Module& module, std::string_view function, const SourceText& source) {
  static constexpr std::array node_kinds{"input", "constant", "call", "output"};
  static constexpr std::array group_kinds{"fused", "offloaded", "branch", "function"};
  const std::vector<std::string_view> subjects = graph_subjects(module);
  if (function.empty() && !subjects.empty()) function = subjects[0];
  if (!module.find_as<Function>(function)) function = "";
  const DataflowGraph graph = graph_of(module, function);
  const auto nodes = map_each(graph.nodes, [&](const DataflowGraph::Node& node) {
    return json{{"kind", node_kinds.at(static_cast<size_t>(node.kind))},
                {"label", node.label},
                {"name", node.name},
                {"type", node.type},
                {"group", or_null(node.group)},
                {"origins", origins_in(source, node.origins)}};
  });
  const auto edges = map_each(graph.edges, [](const DataflowGraph::Edge& edge) {
    return json{{"from", edge.from}, {"to", edge.to}, {"label", edge.label}};
  });
  const auto groups = map_each(graph.groups, [](const DataflowGraph::Group& group) {
    return json{{"kind", group_kinds.at(static_cast<size_t>(group.kind))},
                {"label", group.label},
                {"parent", or_null(group.parent)}};
  });
  return {{"function", function},
          {"functions", subjects},
          {"nodes", nodes},
          {"edges", edges},
          {"groups", groups}};
}

json figures_json(const Module& module, const SourceText& source) {
  const Figures figures = figures_of(module);
  const auto storages = map_each(figures.storages, [&](const Storage& storage) {
    const auto tensors = map_each(storage.tensors, [&](const Storage::Tensor& tensor) {
      return json{{"name", tensor.name},
                  {"type", tensor.type},
                  {"bytes", or_null(tensor.bytes)},
                  {"first", tensor.first},
                  {"last", tensor.last},
                  {"origins", origins_in(source, tensor.origins)}};
    });
    return json{{"function", storage.function},
                {"name", storage.name},
                {"bytes", or_null(storage.bytes)},
                {"tensors", tensors}};
  });
  return {{"calls", figures.calls},
          {"kernels", figures.kernels},
          {"intermediateBytes", figures.intermediate_bytes},
          {"hasUnknownSizes", figures.has_unknown_sizes},
          {"storages", storages}};
}

}  // namespace relax
