#include "core/ops/runtime.h"

#include "core/ops/calls.h"

namespace relax::ops {
namespace {

// Printing and asserting are the runtime's work, so they lower to calls of its functions.
Expr call_runtime(const Call* call, Builder& /*builder*/) {
  return call_function(extern_func(cat("relax.run.", call->op->name)), call->args, {call->sinfo});
}

}  // namespace

const Op shape_of{
    .name = "shape_of",
    .summary = "A tensor's shape, as a value.",
    .inputs = {"expr"},
    .infer =
        [](const CallSite& site) {
          const StructInfo tensor = site.tensor(0);
          if (tensor->shape_var) return tensor->shape_var->sinfo;
          return tensor->dims ? shape_sinfo(*tensor->dims) : shape_sinfo_of_rank(tensor->ndim);
        },
};

const Op shape_to_tensor{
    .name = "shape_to_tensor",
    .summary = "A shape's sizes, as a vector.",
    .inputs = {{"expr", Input::Form::Shape}},
    .infer =
        [](const CallSite& site) {
          const StructInfo shape = site.arg(0)->sinfo;
          if (shape->kind != StructKind::Shape) site.fail(" needs a shape, but got ", shape);
          if (shape->ndim == unknown_rank) return tensor_sinfo_of_rank(1, dtypes::int64);
          return tensor_sinfo({int_imm(shape->ndim)}, dtypes::int64);
        },
    .expand = call_runtime_purely,
};

const Op tensor_to_shape{
    .name = "tensor_to_shape",
    .summary = "A vector of sizes, as a shape.",
    .inputs = {"expr"},
    .infer =
        [](const CallSite& site) {
          const StructInfo tensor = site.tensor(0);
          if (tensor->ndim != 1) site.fail(" needs a vector of sizes, but got ", tensor);
          const auto rank = tensor->dims ? as_int(tensor->dims->front()) : std::nullopt;
          return shape_sinfo_of_rank(static_cast<int>(
              std::clamp<int64_t>(rank.value_or(unknown_rank), unknown_rank, INT32_MAX)));
        },
};

const Op null_value{
    .name = "null_value",
    .summary = "The object that stands for nothing.",
    .infer = [](const CallSite& /*site*/) { return object_sinfo(); },
};

const Op print{
    .name = "print",
    .summary = "Prints values at run time.",
    .inputs = {"format"},
    .is_variadic = true,
    .is_pure = false,
    .infer = gives_nothing,
    .expand = call_runtime,
};

const Op assert_op{
    .name = "assert_op",
    .summary = "Stops the program, with a message, unless a condition holds.",
    .inputs = {"condition", "format"},
    .is_variadic = true,
    .is_pure = false,
    .infer =
        [](const CallSite& site) {
          const StructInfo condition = site.arg(0)->sinfo;
          if (!condition->dtype.is_bool() || condition->ndim > 0) {
            site.fail(" needs a single bool as its condition, but got ", condition);
          }
          return gives_nothing(site);
        },
    .expand = call_runtime,
};

const Op to_vdevice{
    .name = "to_vdevice",
    .summary = "A copy of a tensor on another of the module's devices.",
    .inputs = {"data"},
    .attrs = {{"dst_vdevice", AttrSpec::Type::String}},
    .infer =
        [](const CallSite& site) {
          StructInfoNode moved = *site.tensor(0);
          moved.vdevice = site.attr("dst_vdevice").to_string();
          return make_sinfo(moved);
        },
};

const Op hint_on_device{
    .name = "hint_on_device",
    .summary = "Says which device a tensor should be on, for RealizeVDevice to act on.",
    .inputs = {"data"},
    .attrs = {{"dst_vdevice", AttrSpec::Type::Ints},
              {"memory_scope", AttrSpec::Type::String, "global"}},
    .infer =
        [](const CallSite& site) {
          if (site.attr("dst_vdevice").to_ints().size() != 2)
            site.fail(" needs a device, such as R.cpu()");
          return site.tensor(0);
        },
};

const Op stop_lift_params{
    .name = "builtin.stop_lift_params",
    .summary = "Keeps what is computed from a value out of LiftTransformParams's reach.",
    .inputs = {"x"},
    .infer = same_as_operand,
};

Expr call_runtime_purely(const Call* call, Builder& /*builder*/) {
  std::vector<Expr> args = call->args.to_vector();
  args.insert(args.begin(), extern_func(cat("relax.run.", call->op->name)));
  return call_op(call_pure_packed, args, {}, {call->sinfo});
}

std::vector<const Op*> runtime_ops() {
  return {&shape_of,  &shape_to_tensor, &tensor_to_shape, &null_value,      &print,
          &assert_op, &to_vdevice,      &hint_on_device,  &stop_lift_params};
}

}  // namespace relax::ops
