#include "core/library/te/prim_func.h"

#include <unordered_set>

#include "core/arith/regions.h"
#include "core/builder/loop_nest.h"
#include "core/ir/buffer_reference.h"
#include "core/ir/function_attrs.h"
#include "core/ir/tir_rewriter.h"
#include "core/library/building/block_builder.h"
#include "core/support/name_supply.h"

namespace relax::library::te {
namespace {

// Each after those that it reads.
std::vector<const Operation*> operations_for(Host& host, const std::vector<Buffer>& given) {
  std::vector<const Operation*> order;
  HashSet<const Operation*> met;
  const std::unordered_set<Buffer> params(given.begin(), given.end());
  std::vector<std::pair<const Operation*, size_t>> open;  // With its next input.
  const auto enter = [&](Buffer buffer) {
    host.spend(1);
    const Operation* writer = value_or(Graph::of(host).writers, buffer);
    if (!writer && !params.contains(buffer))
      fail("the placeholder ", buffer->name,
           " is read, so it must be among the function's tensors");
    if (writer && met.insert(writer)) open.emplace_back(writer, 0);
  };
  for (const Buffer buffer : given) {
    for (enter(buffer); !open.empty();) {
      auto& [operation, next] = open.back();
      if (next < operation->stage.inputs.size()) {
        enter(operation->stage.inputs[next++]);
      } else {
        order.push_back(operation);
        open.pop_back();
      }
    }
  }
  return order;
}

// `second`, a nest over the same axes as `first`, joins it in its innermost loop.
Stmt in_the_same_loops(Stmt first, Stmt second, TirRewriter& renamer) {
  const auto* loop = first->as<For>();
  if (!loop) return sequence({first, renamer.rewrite(second)});
  renamer.variables[second->as<For>()->var] = loop->var;
  For shared = *loop;
  shared.body = in_the_same_loops(loop->body, second->as<For>()->body, renamer);
  return make(shared);
}

// Values that are not reduced together get a block each.
Stmt nest_of(const Stage& stage, NameSupply& names, Origins origins, DType index_dtype) {
  if (stage.outputs.size() == 1 || !stage.initial_values.empty())
    return loop_nest(stage, names.fresh(without_dots(stage.name)), origins, index_dtype);
  Stmt nest = nullptr;
  for (size_t i = 0; i < stage.outputs.size(); ++i) {
    Stage part = stage;
    part.outputs = {stage.outputs[i]};
    part.values = {stage.values[i]};
    const Stmt own =
        loop_nest(part, names.fresh(without_dots(stage.outputs[i]->name)), origins, index_dtype);
    TirRewriter renamer;
    nest = nest ? in_the_same_loops(nest, own, renamer) : own;
  }
  return nest;
}

// Gives a function buffers and sizes of its own, since a script may put one tensor into several.
class Renewer : public TirRewriter {
 public:
  explicit Renewer(DType index_dtype) : index_dtype_(index_dtype) {}

  using TirRewriter::rewrite;
  Buffer rewrite(Buffer buffer) override {
    if (const Buffer known = value_or(buffers, buffer)) return known;
    const Scalars shape = rewrite_each(buffer->shape, [&](Scalar size) {
      add_sizes(size);
      return as_index_in(index_dtype_, size, variables);
    });
    return buffers[buffer] = placeholder(buffer->name, shape, buffer->dtype).buffer;
  }

  void add_sizes(Scalar value) {
    for_each_node(value, [&](Scalar node) {
      if (!is_var(node) || variables.contains(node)) return;
      ScalarNode own = *node;
      if (!index_dtype_.is_void() && own.dtype == dtypes::int32) own.dtype = index_dtype_;
      variables[node] = make_scalar(own);
    });
  }

  Stage rewrite(Stage stage) {
    const auto renew = [&](Scalar value) {
      TirRewriter of_buffers;
      for_each_node(value, [&](Scalar node) {
        if (node->kind == ScalarKind::Load)
          of_buffers.buffers[node->buffer] = rewrite(node->buffer);
      });
      return with_indices_in(index_dtype_, of_buffers.rewrite(value), variables);
    };
    for (Buffer& output : stage.outputs) output = rewrite(output);
    for (Axes* axes : {&stage.spatial, &stage.reduced}) {
      for (Axis& axis : *axes) {
        axis.extent = renew(axis.extent);
        if (axis.start) axis.start = renew(axis.start);
      }
    }
    for (Index* values : {&stage.values, &stage.initial_values, &stage.position}) {
      for (Scalar& value : *values) value = renew(value);
    }
    return stage;
  }

 private:
  DType index_dtype_;
};

// `sizes` are the variables that the function's parameters define.
void warn_of_undefined(Host& host, const Operation& operation, const ScalarMap& sizes) {
  const Stage& stage = operation.stage;
  Index defined = index_of(stage.spatial);
  Index used = stage.values;
  for (const Axis& axis : stage.reduced) {
    defined.push_back(axis.var);
    used.push_back(axis.extent);
  }
  for (const Scalar value : used) {
    for_each_node(value, [&](Scalar node) {
      if (!is_var(node) || sizes.contains(node) || contains(defined, node)) return;
      defined.push_back(node);
      host.warn({Severity::Warning, operation.origins.first(),
                 cat(stage.name, " uses ", node->name,
                     ", which is neither one of its indices nor a parameter of the function")});
    });
  }
}

Value create(Arguments& a) {
  Host& host = Host::of(a);
  const Values params = a.required("ops").to_items().to_vector();
  const auto index_dtype = a.optional("index_dtype_override");
  const DType dtype = index_dtype ? index_dtype->to<DType>() : DType();
  if (index_dtype && dtype != dtypes::int32 && dtype != dtypes::int64)
    index_dtype->fail_expecting("int32 or int64");
  const Expr function = create_prim_func(host, params, dtype, {{symbol_attr, Name("main")}}, {});
  host.add_lone_function("main", function);
  return function;
}

constexpr Member functions[] = {{"create_prim_func", create, Member::BuildsIr}};
constexpr python::Namespace namespaces[] = {python::module("tvm.te", functions)};

}  // namespace

python::Namespaces prim_funcs() { return namespaces; }

const PrimFunc* create_prim_func(Host& host, const Values& given, DType index_dtype, Attrs attrs,
                                 Origins origins) {
  Renewer renewer(index_dtype);
  std::vector<KernelParam> params;
  std::vector<Buffer> tensors;
  HashSet<Buffer> is_param;
  for (const Value& param : given) {
    if (const auto* var = param.as<Scalar>(); var && is_var(*var)) {
      renewer.add_sizes(*var);
      params.push_back({renewer.variables[*var]});
      continue;
    }
    const Buffer buffer = tensors.emplace_back(tensor_in(param).buffer);
    if (!is_param.insert(buffer))
      fail_at(param.range, buffer->name, " is among the function's tensors twice");
    params.push_back(
        {scalar_var(cat("var_", buffer->name), dtypes::handle), renewer.rewrite(buffer)});
  }

  NameSupply block_names("_");
  std::vector<Stmt> nests;
  std::vector<Buffer> intermediates;
  std::vector<int64_t> free_params;
  for (const Operation* operation : operations_for(host, tensors)) {
    host.spend(40);
    for (const Buffer output : operation->stage.outputs) {
      if (!is_param.contains(output)) intermediates.push_back(renewer.rewrite(output));
    }
    const Origins sources = merge(origins, operation->origins);
    Stage stage = renewer.rewrite(operation->stage);
    warn_of_undefined(host, *operation, renewer.variables);
    std::vector<Attr> free_here;
    for (const Buffer operand : operation->layout_free) {
      const Buffer own = renewer.rewrite(operand);
      const auto param = std::ranges::find(params, own, &KernelParam::buffer);
      if (param == params.end()) free_here.emplace_back(buffer_reference(own));
      if (param != params.end()) free_params.push_back(param - params.begin());
    }
    if (!free_here.empty())
      stage.annotations = stage.annotations.with("layout_free_placeholders", List<Attr>(free_here));
    nests.push_back(nest_of(stage, block_names, sources, index_dtype));
    for (const Axis& axis : stage.reduced) {
      if (axis.start && !is_int(axis.start, 0) && index_dtype == dtypes::int64 &&
          axis.var->dtype != index_dtype)
        host.warn(tvm_differs(sources.first(), cat("gives the axis ", axis.name,
                                                   " a domain that ends before its loop does")));
    }
    for (const std::string& fault : operation->tvm_faults)
      host.warn(tvm_differs(sources.first(), fault));
  }
  if (nests.empty()) fail("none of these tensors is computed; add the result of te.compute");
  std::ranges::sort(free_params);
  free_params.erase(std::ranges::unique(free_params).begin(), free_params.end());
  if (!free_params.empty()) attrs = attrs.with("layout_free_buffers", free_params);
  const Stmt body = infer_regions(root_block(sequence(nests), intermediates));
  return make_prim_func(params, body, attrs.with("tirx.noalias", true), {}, host.origins_here());
}

}  // namespace relax::library::te
