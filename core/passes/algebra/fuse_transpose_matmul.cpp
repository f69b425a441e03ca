// Multiplies by a transposed matrix without making it.
//
//   t = R.permute_dims(w)
//   y = R.matmul(x, t)         =>     y = R.call_tir(cls.NT_matmul, (x, w), ...)
//
// The kernel reads w[j, k] where a product would read t[k, j]. As in TVM, each pair first moves
// into a function of its own, which stays behind until DeadCodeElimination removes it.
#include "core/analysis/call_graph.h"
#include "core/builder/rewriter.h"
#include "core/ir/function_attrs.h"
#include "core/ir/walk.h"
#include "core/ops/legalize_call.h"
#include "core/ops/shapes.h"
#include "core/ops/stages.h"
#include "core/passes/algebra/algebra.h"
#include "core/passes/algebra/identities.h"
#include "core/passes/offloading/offloading.h"

namespace relax::passes {
namespace {

using namespace algebra;
using namespace dpl;

constexpr std::string_view pattern_name = "transpose_matmul_fuse";

// Empty where nothing stands in the way.
std::string_view obstacle(const PatternContext& match) {
  const Binding& transposed = match.matched_bindings.front();
  const auto* permute = transposed.value->as<Call>();
  if (!has_known_operands(match.matched_expr) || !has_known_shape(match.matched_expr->sinfo))
    return "a shape is not known";
  const int rank = permute->sinfo->ndim;
  if (rank < 2 || permutation_of(permute) != ops::transposition(rank))
    return "the axes, counted from the front, do not exchange just the last two";
  if (!transposed.var->is_dataflow || match.matched_expr->args[0] == transposed.var ||
      match.var_usages.at(transposed.var).size() > 1)
    return "the transposed tensor has another use";
  return {};
}

void multiply_by_transpose(Kernel& k) {
  const Tensor x = k.input(0);
  const Tensor w = k.input(1);
  const Scalars shape = k.result_shape();
  const Scalars batch = shape.slice(0, shape.size() - std::min<size_t>(x.rank(), 2));
  const auto read = [&](Tensor matrix, const Index& i, Scalar row, Scalar column) {
    if (matrix.rank() == 1) return cast(matrix[{column}], k.result_dtype());
    Index index = ops::broadcast_index(matrix.shape().slice(0, matrix.rank() - 2), batch, i);
    index.insert(index.end(), {row, column});
    return cast(matrix[index], k.result_dtype());
  };
  k.name = "NT_matmul";
  k.output(k.reduce("NT_matmul", Reducer::Sum, axes_over(shape, "i"), {{"k", x.shape().back()}},
                    [&](const Index& i, const Index& along) {
                      return read(x, i, i[batch.size()], along[0]) * read(w, i, i.back(), along[0]);
                    }));
}

// For a call of a function that holds a pair, the product with the untransposed operands.
const Call* product_in(Expr value, Builder& builder) {
  const auto* call = value->as<Call>();
  const GlobalVar* name = global_callee(value);
  const auto* pair = name ? builder.module().find_as<Function>(name->name) : nullptr;
  const Attr* composite = pair ? pair->attrs.find(composite_attr) : nullptr;
  if (!composite || !same_attr(*composite, Name(pattern_name))) return nullptr;

  KnownValues known;
  for_each_binding(pair, [&](const Binding& binding) { known.add(binding); });
  const Pattern x = is_var();
  const Pattern w = is_var();
  const Pattern transposed = is_op("permute_dims")(w);
  const Pattern product = is_op("matmul")(x, transposed);
  const auto match = Matcher(known, builder.analyzer()).match(product, pair->body->result);
  if (!match || !contains(pair->params, (*match)[x]) || !contains(pair->params, (*match)[w]))
    return nullptr;
  const auto argument = [&](Pattern param) {
    return call->args[std::ranges::find(pair->params, (*match)[param]) - pair->params.begin()];
  };
  const Expr permute = op("permute_dims", {argument(w)}, match->call(transposed)->attrs);
  const Expr stand_in = make_var("transposed", builder.normalize(permute)->sinfo);
  const Expr typed = op("matmul", {argument(x), stand_in}, match->call(product)->attrs);
  Call direct = *builder.normalize(typed)->as<Call>();
  direct.args = {argument(x), argument(w)};
  return has_known_operands(&direct) && has_known_shape(direct.sinfo) ? make(direct) : nullptr;
}

}  // namespace

Module fuse_transpose_matmul(const Module& module, PassContext& context) {
  Refusals decline(context, "this product is not fused with its transpose");
  const PatternCheck check([&](const PatternContext& match) {
    const std::string_view reason = obstacle(match);
    if (!reason.empty()) decline(match.matched_bindings.back().origins, reason);
    return reason.empty();
  });
  const Pattern pair = is_op("matmul")(wildcard(), is_op("permute_dims")(wildcard()));
  PassContext quiet{context.options};
  const Module grouped = fuse_ops_by_pattern(module, quiet, {{pattern_name, pair, {}, &check}},
                                             {.bind_constants = false});
  for (const Diagnostic& note : quiet.diagnostics) {
    if (note.code == codes::tvm_differs) context.diagnostics.push_back(note);
  }
  return rewrite_values(grouped, [&](Expr value, Builder& builder) {
    const Call* product = product_in(value, builder);
    if (!product) return value;
    return Legalizer(builder).call_kernel(product, [](Kernel& k) { multiply_by_transpose(k); });
  });
}

}  // namespace relax::passes
