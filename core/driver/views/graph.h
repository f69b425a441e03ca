// A Relax function as a dataflow graph, for drawing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/ir/module.h"

namespace relax {

struct DataflowGraph {
  // Tuples, their fields and other names for a value are not nodes: edges go through them.
  struct Node {
    enum class Kind : uint8_t { Input, Constant, Call, Output };
    Kind kind;
    std::string label;  // The operator, kernel or function; the name of an input.
    std::string name;   // Of its variable, if it has one.
    std::string type;
    std::optional<size_t> group;
    Origins origins;
  };
  struct Edge {
    size_t from;
    size_t to;
    std::string label;  // The shape, or the type of what is not a tensor.
  };
  // A call of a fused or offloaded function is drawn as that function's body, in a box.
  struct Group {
    enum class Kind : uint8_t { Fused, Offloaded, Branch, Function };
    Kind kind;
    std::string label;
    std::optional<size_t> parent;  // An earlier group.
  };

  std::vector<Node> nodes;  // Each after those that it uses.
  std::vector<Edge> edges;
  std::vector<Group> groups;
};

// Those worth a graph of their own, with main first: the Relax functions that are not drawn as boxes.
std::vector<std::string_view> graph_subjects(const Module& module);

DataflowGraph graph_of(const Module& module, std::string_view function);

}  // namespace relax
