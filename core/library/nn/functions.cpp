// The functions of `nn.op` that are one operator each. The last argument of any names its result.

#include "core/library/building/signature.h"
#include "core/library/nn/tensor.h"
#include "core/script/read/constants.h"

namespace relax::library::nn {
namespace {

constexpr auto plain = std::to_array<Signature>({
    {"add", "add", "a b"},
    {"subtract", "subtract", "a b"},
    {"multiply", "multiply", "a b"},
    {"divide", "divide", "a b"},
    {"maximum", "maximum", "x1 x2"},
    {"minimum", "minimum", "x1 x2"},
    {"equal", "equal", "a b"},
    {"not_equal", "not_equal", "a b"},
    {"less", "less", "a b"},
    {"less_equal", "less_equal", "a b"},
    {"greater", "greater", "a b"},
    {"greater_equal", "greater_equal", "a b"},
    {"matmul", "matmul", "a b out_dtype"},

    {"negative", "negative", "x"},
    {"square", "square", "x"},
    {"sqrt", "sqrt", "x"},
    {"exp", "exp", "x"},
    {"log", "log", "x"},
    {"floor", "floor", "x"},
    {"tanh", "tanh", "x"},
    {"sigmoid", "sigmoid", "x"},
    {"relu", "nn.relu", "x"},
    {"silu", "nn.silu", "x"},
    {"softplus", "nn.softplus", "x beta threshold"},
    {"prelu", "nn.prelu", "x alpha"},
    {"softmax", "nn.softmax", "x axis"},
    {"rms_norm", "nn.rms_norm", "x weight axes epsilon"},

    {"sum", "sum", "x axis keepdims"},
    {"max", "max", "x axis keepdims"},
    {"min", "min", "x axis keepdims"},
    {"cumsum", "cumsum", "data axis dtype exclusive"},
    {"sort", "sort", "x axis descending"},
    {"argsort", "argsort", "data axis descending dtype"},
    {"topk", "topk", "data k axis ret_type largest dtype"},

    {"reshape", "reshape", "x shape"},
    {"broadcast_to", "broadcast_to", "x shape"},
    {"unsqueeze", "expand_dims", "x dim"},
    {"permute", "permute_dims", "x axes"},
    {"repeat", "repeat", "x repeats axis"},
    {"concat", "concat", "x dim"},
    {"split", "split", "ary indices_or_sections axis"},
    {"chunk", "split", "x chunks dim"},
    {"take", "take", "x indices axis"},
    {"triu", "triu", "x diagonal"},
    {"pad", "nn.pad", "x pad mode>pad_mode value>pad_value"},
});

std::string_view usual_name(std::string_view function) {
  if (function == "multiply") return "mul";
  return function == "negative" ? "neg" : function;
}

Value named(Arguments& a, Expr value) {
  return emit(Host::of(a), value, a.get("name", usual_name(function_name(a))).to_text());
}

Value call_plainly(Arguments& a) {
  const Signature& signature = signature_in<plain>(a);
  return named(a, call(a, signature.op, {}, keywords_for(signature, a)));
}

Value astype(Arguments& a) {
  const Value x = a.required("x");
  const Value dtype = a.required("dtype");
  if (tensor_in(x).dtype() != dtype.to<DType>()) return named(a, call(a, "astype", {x, dtype}));
  a.given("name");
  return x;
}

// The transposed weight of a layer called `linear` is called `matmul`.
Value permute_dims(Arguments& a) {
  const Value x = a.required("x");
  const Expr permuted = call(a, "permute_dims", {x, a.get("axes", {})});
  const auto* var = tensor_in(x).expr->as<Var>();
  const Value usual = var && var->name.find("linear") != std::string_view::npos
                          ? a.python.call_method(var->name, "replace", {"linear", "matmul"})
                          : "permute_dims";
  return emit(Host::of(a), permuted, a.get("name", usual).to_text());
}

Value squeeze(Arguments& a) {
  const Value x = a.required("x");
  return named(a, call(a, "squeeze", {x, a.given("axis").value_or(-1)}));
}

Value gelu(Arguments& a) {
  const Value x = a.required("x");
  return named(
      a, call(a, a.get("approximate", "").to_text() == "tanh" ? "nn.gelu_tanh" : "nn.gelu", {x}));
}

Value where(Arguments& a) {
  return named(a, call(a, "where",
                       {apply(a, "astype", {a.required("condition"), "bool"}), a.required("x1"),
                        a.required("x2")}));
}

Value zeros_or_ones(Arguments& a) {
  return named(a, call(a, function_name(a), {a.required("shape"), a.get("dtype", "float32")}));
}

Value full(Arguments& a) {
  const Value shape = a.required("shape");
  Value fill = a.required("fill_value");
  const Value dtype = a.get("dtype", "float32");
  if (fill.is_number())
    fill = a.python.call_method(member(Host::of(a), "Tensor"), "from_scalar", {fill, dtype});
  return named(a, call(a, "full", {shape, fill, dtype}));
}

Value empty(Arguments& a) {
  return named(
      a, call(a, "builtin.alloc_tensor", {a.required("shape"), a.get("dtype", "float32"), 0}));
}

Value arange(Arguments& a) {
  return named(a, call(a, "arange",
                       {a.required("start"), a.get("end", {}), a.get("step", 1),
                        a.get("dtype", "float32")}));
}

// By default each sample is drawn from its own row.
Value multinomial_from_uniform(Arguments& a) {
  const Value probabilities = a.required("prob");
  const Value samples = a.required("uniform_sample");
  auto rows = a.optional("sample_indices");
  if (!rows) {
    const auto shape = as_ints(tensor_in(samples).shape());
    if (!shape) fail("sample_indices must be given where the number of samples is symbolic");
    rows = script::filled(*shape, dtypes::int64,
                          [](size_t row) { return int_imm(static_cast<int64_t>(row)); });
  }
  return named(a, call(a, "multinomial_from_uniform",
                       {probabilities, samples, *rows, a.get("dtype", "int64")}));
}

constexpr int builds = Member::BuildsIr;
constexpr Member others[] = {
    {"astype", astype, builds},
    {"permute_dims", permute_dims, builds},
    {"squeeze", squeeze, builds},
    {"gelu", gelu, builds},
    {"relu6", [](Arguments& a) { return named(a, call(a, "clip", {a.required("x"), 0, 6})); },
     builds},
    {"where", where, builds},
    {"zeros", zeros_or_ones, builds},
    {"ones", zeros_or_ones, builds},
    {"full", full, builds},
    {"empty", empty, builds},
    {"arange", arange, builds},
    {"multinomial_from_uniform", multinomial_from_uniform, builds},
};

constexpr python::Namespace namespaces[] = {
    python::module("tvm.relax.frontend.nn", members_of<plain, call_plainly>),
    python::module("tvm.relax.frontend.nn", others),
};

}  // namespace

python::Namespaces functions() { return namespaces; }

}  // namespace relax::library::nn
