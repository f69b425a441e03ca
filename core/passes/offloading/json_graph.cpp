#include "core/passes/offloading/json_graph.h"

#include <nlohmann/json.hpp>

#include "core/builder/op.h"
#include "core/ir/function_attrs.h"
#include "core/ir/walk.h"
#include "core/passes/offloading/regions.h"
#include "core/support/scoped_map.h"

namespace relax::passes {
namespace {

using Json = nlohmann::json;

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json json_of(Scalar size) { return as_int(size) ? Json(*as_int(size)) : Json(cat(size)); }

Json json_of(const Attr& attr) {
  if (const auto* flag = attr.as<bool>()) return *flag;
  if (const auto* number = attr.as<int64_t>()) return *number;
  if (const auto* number = attr.as<double>()) return *number;
  if (const auto* text = attr.as<Name>()) return std::string(*text);
  if (const auto* dtype = attr.as<DType>()) return cat(*dtype);
  if (const auto* size = attr.as<Scalar>()) return json_of(*size);
  if (const auto* items = attr.as<List<Attr>>())
    return map_each(*items, [](const Attr& item) { return json_of(item); });
  if (const auto* map = attr.as<IndexMap>()) return cat(map->inputs, " -> ", map->outputs);
  return nullptr;
}

// The operators of a composite in order, with their attributes.
Json steps_of(const Function* composite) {
  Json steps = Json::array();
  for_each_binding(composite, [&](const Binding& binding) {
    const auto* call = binding.value->as<Call>();
    if (!call || !call->op) return;
    Json step{{"op", call->op->name}};
    for (const NamedAttr& attr : call->attrs)
      step["attrs"][std::string(attr.name)] = json_of(attr.value);
    steps.push_back(step);
  });
  return steps;
}

class GraphWriter {
 public:
  std::string write(const Global& global) {
    const auto* region = global.function->as<Function>();
    for (const Var* param : region->params)
      add(param, {{"op", "input"}, {"name", cat(param->name)}});
    for (const BindingBlock& block : region->body->blocks) {
      for (const Binding& binding : block.bindings)
        located(binding.origins, [&] { visit(binding); });
    }
    const Json heads = nodes_of({region->body->result});
    return cat("{\"symbol\": ", text_of(cat(global.name)), ",\n \"nodes\": [\n  ",
               join(nodes_, ",\n  "), "],\n \"heads\": ", text_of(heads), "}\n");
  }

 private:
  void visit(const Binding& binding) {
    const Expr value = binding.value;
    if (const auto* function = value->as<Function>()) {
      composites_[binding.var] = function;
    } else if (const auto* item = value->as<TupleItem>()) {
      add(binding.var,
          {{"op", "field"}, {"index", item->index}, {"inputs", nodes_of({item->tuple})}});
    } else if (const auto* call = value->as<Call>()) {
      Json node{{"op", "kernel"}, {"inputs", nodes_of(call->args)}};
      if (const Function* composite = value_or(composites_, call->callee)) {
        node["name"] = cat(label_of(composite, composite_attr));
        node["steps"] = steps_of(composite);
      } else if (call->op) {
        node["name"] = call->op->name;
      } else {
        unsupported(
            "a call from a region to a function outside it is not supported by the built-in back "
            "end. Run MergeCompositeFunctions first");
      }
      add(binding.var, node);
    } else if (value->is_leaf()) {
      const size_t node = node_of(value);
      ids_[binding.var] = node;
    } else {
      unsupported("a branch in a region is not supported by the built-in back end");
    }
  }

  // A tuple that is written in place gives its fields.
  Json nodes_of(Exprs leaves) {
    if (leaves.size() == 1 && leaves[0]->as<Tuple>()) leaves = leaves[0]->as<Tuple>()->fields;
    return map_each(leaves, [&](Expr leaf) { return node_of(leaf); });
  }

  size_t node_of(Expr leaf) {
    if (ids_.contains(leaf)) return ids_.at(leaf);
    if (!leaf->as<Tuple>()) return add(leaf, {{"op", "const"}});
    return add(leaf, {{"op", "tuple"}, {"inputs", nodes_of({leaf})}});
  }

  size_t add(Expr value, Json node) {
    const StructInfo sinfo = value->sinfo;
    node["id"] = nodes_.size();
    if (sinfo->is_tensor() && sinfo->dims) {
      node["shape"] = map_each(*sinfo->dims, [](Scalar size) { return json_of(size); });
      node["dtype"] = cat(sinfo->dtype);
    } else {
      node["type"] = cat(sinfo);
    }
    nodes_.push_back(text_of(node));
    return ids_[value] = nodes_.size() - 1;
  }

  std::vector<std::string> nodes_;
  std::unordered_map<Expr, size_t> ids_;
  std::unordered_map<Expr, const Function*> composites_;
};

}  // namespace

std::string json_graph(const Global& region) { return GraphWriter().write(region); }

}  // namespace relax::passes
