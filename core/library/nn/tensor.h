// `relax.frontend.nn`. A tensor stands for a Relax value, and a function of tensors emits its call at
// once into the function that is being exported.
#pragma once

#include "core/library/bindings.h"

namespace relax::library::nn {

using Keywords = std::vector<Arguments::Keyword>;

struct Tensor final : script::StandsForNode {
  explicit Tensor(Expr expr, bool is_parameter = false) : expr(expr), is_parameter(is_parameter) {}
  std::string_view class_name() const override;
  std::string describe() const override {
    return is_parameter ? "an nn.Parameter" : "an nn.Tensor";
  }
  Value node() const override { return expr; }
  python::Dict* own_attributes() override { return &attributes; }

  Scalars shape() const { return *expr->sinfo->dims; }
  DType dtype() const { return expr->sinfo->dtype; }

  Expr expr;  // A parameter gets a new one in each function that is exported.
  bool is_parameter;
  python::Dict attributes;
};

inline Tensor& tensor_in(const Value& value) { return value.expect<Tensor>("an nn.Tensor"); }
// Null for anything else.
Tensor* parameter_in(const Value& value);
Value make_parameter(Host& host, const Value& shape, const Value& dtype);
DType default_dtype(Host& host);
// A string is the name of a symbolic variable, which `variable` gives.
Scalars shape_in(const Value& value, FunctionRef<Scalar(Name)> variable);

// An operator's call, which is not bound yet. Its operands may be tensors, or other such calls.
Expr call(Arguments& caller, std::string_view op, Values operands, Keywords keywords = {});
// Binds `value`, and gives a tensor, or a tuple of them.
Value emit(Host& host, Expr value, std::string_view name);
// What a method returns, as a Relax value.
Expr result_in(Host& host, const Value& value);
// Calls a function of `nn.op`.
Value apply(Arguments& caller, std::string_view function, Values positional,
            Keywords keywords = {});

// A class or a function, by its name after `nn.`.
Value member(Host& host, std::string_view name);
bool is_a(Host& host, const Value& value, std::string_view type);

// The tables of this folder.
python::Namespaces tensors();
python::Namespaces functions();
python::Namespaces layer_functions();
python::Namespaces custom_calls();
python::Namespaces modules();
python::Namespaces containers();
python::Namespaces layers();
python::Namespaces effects();
python::Namespaces exporting();

}  // namespace relax::library::nn
