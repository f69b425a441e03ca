// The IR gives a kernel its sizes last, as TVM 0.25 does. From 0.26 they come before the outputs:
//
//   def f(x, out, n)                                    def f(x, n, out)
//   R.call_tir(f, (x,), ..., tir_vars=R.shape([n]))     R.call_tir(f, (x, n), ...)
//   R.vm.call_tir_dyn(f, (x, out, R.shape([n])))        f(x, n, out)
//
// A kernel changes its order only where all of its uses can change with it.
#pragma once

#include <map>
#include <set>

#include "core/ir/module.h"

namespace relax::script {

// Among a kernel's parameters, in the later order.
struct SizePlace {
  size_t first;
  size_t count;
  friend bool operator==(const SizePlace&, const SizePlace&) = default;
};
using SizePlaces = std::map<std::string_view, SizePlace>;  // By kernel.

// For printing: where the sizes of `module`'s kernels go, and what that makes of one of those
// kernels' parameters and of the arguments in a call of it.
SizePlaces size_places_of(const Module& module);
List<KernelParam> params_with_sizes_at(SizePlace place, const PrimFunc* kernel);
Exprs arguments_with_sizes_at(SizePlace place, const Call* call);

// From 0.26 a scalar's type cannot name a size, so TVM hands one to a function as R.Shape([n]). These are the private functions for which the printer can do the same.
std::set<std::string_view> functions_taking_sizes(const Module& module);

// For reading: `module`, written in the later order, in the order of the IR.
Module with_sizes_last(const Module& module);

}  // namespace relax::script
