#include "core/driver/views/graph.h"

#include <unordered_set>

#include "core/builder/op.h"
#include "core/ir/function_attrs.h"
#include "core/ir/walk.h"
#include "core/ops/memory.h"
#include "core/support/scoped_map.h"

namespace relax {
namespace {

using Node = DataflowGraph::Node;
using Group = DataflowGraph::Group;

constexpr size_t most_nodes = 200'000;
constexpr unsigned deepest_box = 8;

std::optional<Group::Kind> box_for(Expr function) {
  const Attrs attrs = function->as<Function>() ? attrs_of(function) : Attrs();
  if (attrs.has(codegen_attr) || attrs.has(composite_attr)) return Group::Kind::Offloaded;
  return attrs.is_set(primitive_attr) ? std::optional(Group::Kind::Fused) : std::nullopt;
}

std::string edge_label(StructInfo sinfo) {
  if (sinfo->is_tensor() && sinfo->dims) return cat(*sinfo->dims);
  return sinfo->kind == StructKind::Object || sinfo->is_tuple() ? "" : cat(sinfo);
}

std::string_view name_of(Expr callee) {
  if (const auto* global = callee->as<GlobalVar>()) return global->name;
  if (const auto* external = callee->as<ExternFunc>()) return external->symbol;
  return callee->as<Var>() ? std::string_view(callee->as<Var>()->name) : "";
}

// What is called matters more than how: a call_tir is labelled with its kernel.
std::string label_of(const Call* call) {
  if (call->callee) return std::string(name_of(call->callee));
  const bool names_callee =
      !call->args.empty() && (call->args[0]->as<GlobalVar>() || call->args[0]->as<ExternFunc>());
  return std::string(names_callee ? name_of(call->args[0]) : call->op->name);
}

// Where a value comes from: a node, or for a tuple that is written out, its fields.
struct Flow {
  std::optional<size_t> node{};
  StructInfo sinfo = nullptr;
  List<const Flow*> fields{};
  const Function* function = nullptr;  // A local one that is drawn where it is called.
};

class GraphMaker {
 public:
  explicit GraphMaker(const Module& module) : module_(module) {}

  DataflowGraph make_graph(const Function* function) {
    add_inputs(function);
    const Flow* result = add_scope(function->body);
    connect(result, add_node({Node::Kind::Output, "return", "", cat(function->result_sinfo())}));
    return std::move(graph_);
  }

 private:
  size_t add_node(Node node) {
    if (graph_.nodes.size() >= most_nodes)
      fail("the graph is past the limit of ", most_nodes, " nodes");
    node.group = group_;
    graph_.nodes.push_back(std::move(node));
    return graph_.nodes.size() - 1;
  }

  void add_inputs(const Function* function) {
    for (const Var* param : function->params) {
      const std::string name(param->name);
      const size_t node = add_node({Node::Kind::Input, name, name, cat(param->sinfo)});
      flows_[param] = make(Flow{node, param->sinfo});
    }
  }

  void connect(const Flow* from, size_t to) {
    for (const Flow* field : from->fields) connect(field, to);
    if (!from->node) return;
    const DataflowGraph::Edge edge{*from->node, to, edge_label(from->sinfo)};
    const bool repeats = !graph_.edges.empty() && graph_.edges.back().from == edge.from &&
                         graph_.edges.back().to == to;
    if (!repeats) graph_.edges.push_back(edge);
  }

  const Flow* in_box(Group::Kind kind, std::string_view label, FunctionRef<const Flow*()> add) {
    graph_.groups.push_back({kind, std::string(label), group_});
    const ScopedValue inside(group_, std::optional(graph_.groups.size() - 1));
    const ScopedValue deeper(depth_, depth_ + 1);
    return add();
  }

  const Flow* add_scope(const Seq* seq) {
    for (const BindingBlock& block : seq->blocks) {
      for (const Binding& binding : block.bindings) flows_[binding.var] = add_binding(binding);
    }
    return flow_of(seq->result);
  }

  const Flow* flow_of(Expr value) {
    if (const auto* var = value->as<Var>()) return value_or(flows_, var, &nothing_);
    if (const auto* tuple = value->as<Tuple>())
      return make(
          Flow{.fields = map_each(tuple->fields, [&](Expr field) { return flow_of(field); })});
    if (const auto* item = value->as<TupleItem>()) {
      const Flow* whole = flow_of(item->tuple);
      return item->index < whole->fields.size() ? whole->fields[item->index]
                                                : make(Flow{whole->node, item->sinfo});
    }
    if (!value->as<Constant>()) return &nothing_;
    return make(
        Flow{add_node({Node::Kind::Constant, "const", "", cat(value->sinfo)}), value->sinfo});
  }

  const Flow* add_binding(const Binding& binding) {
    if (const auto* function = binding.value->as<Function>()) {
      if (box_for(function)) return make(Flow{.function = function});
      return in_box(Group::Kind::Function, binding.var->name, [&] {
        add_inputs(function);
        return add_value(binding, "return", {add_scope(function->body)});
      });
    }
    if (const auto* branch = binding.value->as<If>()) {
      const auto add = [&](std::string_view label, const Seq* seq) {
        return in_box(Group::Kind::Branch, label, [&] { return add_scope(seq); });
      };
      return add_value(binding, "if",
                       {flow_of(branch->condition), add("then", branch->then_branch),
                        add("else", branch->else_branch)});
    }
    if (const auto* call = binding.value->as<Call>()) return add_call(binding, call);
    const Flow* flow = flow_of(binding.value);
    return binding.cast ? add_value(binding, "match_cast", {flow}) : flow;
  }

  const Flow* add_value(const Binding& binding, std::string label,
                        const std::vector<const Flow*>& operands) {
    const Origins origins = caller_.empty() ? binding.origins : shared_with_caller(binding);
    const size_t node = add_node({Node::Kind::Call,
                                  std::move(label),
                                  std::string(binding.var->name),
                                  cat(binding.var->sinfo),
                                  {},
                                  origins});
    for (const Flow* operand : operands) connect(operand, node);
    return make(Flow{node, binding.var->sinfo});
  }

  // A function that serves many calls has the origins of them all; a box shows those of one.
  Origins shared_with_caller(const Binding& binding) {
    auto [entry, is_new] = ranges_.try_emplace(binding.var);
    if (is_new) entry->second = binding.origins.ranges();
    Origins shared;
    for (const SourceRange range : caller_) {
      if (std::ranges::binary_search(entry->second, range)) shared = merge(shared, Origins(range));
    }
    return shared.empty() ? binding.origins : shared;
  }

  const Function* function_called_by(const Call* call) {
    if (!call->callee) return nullptr;
    const auto* global = call->callee->as<GlobalVar>();
    return global ? module_.find_as<Function>(global->name) : flow_of(call->callee)->function;
  }

  const Flow* add_call(const Binding& binding, const Call* call) {
    std::vector<const Flow*> operands =
        map_each(call->args, [&](Expr arg) { return flow_of(arg); });
    const Function* function = function_called_by(call);
    if (function && box_for(function) && depth_ < deepest_box) {
      for (size_t i = 0; i < std::min(operands.size(), function->params.size()); ++i)
        flows_[function->params[i]] = operands[i];
      const Attr* composite = function->attrs.find(composite_attr);
      const ScopedValue caller(caller_, binding.origins.ranges());
      const Name* pattern = composite ? composite->as<Name>() : nullptr;
      return in_box(*box_for(function),
                    pattern ? std::string_view(*pattern) : name_of(call->callee),
                    [&] { return add_scope(function->body); });
    }
    if (call->callee) operands.push_back(flow_of(call->callee));
    const Flow* result = add_value(binding, label_of(call), operands);
    if (call->op && call->op->allocates && call->sinfo->is_tensor()) unwritten_.insert(binding.var);
    if (!call->op || call->op == &ops::call_tir_dyn) note_writes(call, *result->node);
    return result;
  }

  // A lowered call fills tensors that were allocated for it, so their later users depend on it.
  void note_writes(const Call* call, size_t node) {
    for_each_use(call, [&](const Var* var) {
      if (unwritten_.erase(var) > 0) flows_[var] = make(Flow{node, var->sinfo});
    });
  }

  const Module& module_;
  DataflowGraph graph_;
  std::unordered_map<const Var*, const Flow*> flows_;
  std::unordered_set<const Var*> unwritten_;
  std::optional<size_t> group_;
  unsigned depth_ = 0;
  std::vector<SourceRange> caller_;
  std::unordered_map<const Var*, std::vector<SourceRange>> ranges_;  // Of its binding's origins.
  const Flow nothing_{};
};

}  // namespace

std::vector<std::string_view> graph_subjects(const Module& module) {
  std::vector<std::string_view> names = module.names();
  std::erase_if(names, [&](std::string_view name) {
    const auto* function = module.find_as<Function>(name);
    return !function || box_for(function);
  });
  if (std::erase(names, "main") > 0) names.insert(names.begin(), "main");
  return names;
}

DataflowGraph graph_of(const Module& module, std::string_view function) {
  const auto* subject = module.find_as<Function>(function);
  return subject ? GraphMaker(module).make_graph(subject) : DataflowGraph();
}

}  // namespace relax
