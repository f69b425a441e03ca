#include "core/script/intrinsics.h"

#include <algorithm>

#include "core/support/list.h"

namespace relax::script {
namespace {

const std::vector<Intrinsic>& all_intrinsics() {
  static const std::vector<Intrinsic> all = [] {
    using enum Intrinsic::Result;
    std::vector<Intrinsic> table;
    const auto add = [&](Intrinsic kind, std::initializer_list<std::string_view> names) {
      for (const std::string_view name : names) {
        kind.name = name;
        table.push_back(kind);
      }
    };
    add({.arity = 1}, {"exp",         "exp2",
                       "exp10",       "log",
                       "log2",        "log10",
                       "log1p",       "sqrt",
                       "rsqrt",       "sigmoid",
                       "erf",         "sin",
                       "cos",         "tan",
                       "asin",        "acos",
                       "atan",        "sinh",
                       "cosh",        "tanh",
                       "asinh",       "acosh",
                       "atanh",       "fabs",
                       "floor",       "ceil",
                       "trunc",       "round",
                       "nearbyint",   "popcount",
                       "bitwise_not", "likely",
                       "ret",         "tvm_thread_invariant"});
    add({.result = OfFirst, .arity = 3}, {"fma"});
    add({.result = OfFirst, .arity = 2},
        {"atan2", "fmod", "hypot", "copysign", "nextafter", "ldexp"});
    add({.arity = 2},
        {"pow", "shift_left", "shift_right", "bitwise_and", "bitwise_or", "bitwise_xor"});
    add({.result = Fixed, .arity = 1, .dtype = dtypes::boolean},
        {"isnan", "isnullptr", "assume", "ignore_loop_partition"});
    add({.result = Fixed, .dtype = dtypes::int32},
        {"call_packed", "call_cpacked", "call_packed_lowered", "call_cpacked_lowered",
         "tvm_struct_set", "tvm_storage_sync", "TVMBackendFreeWorkspace", "anylist_resetitem",
         "anylist_setitem_call_packed", "anylist_setitem_call_cpacked", "q_multiply_shift",
         "q_multiply_shift_per_axis"});
    add({.result = Fixed, .dtype = dtypes::handle}, {"address_of",
                                                     "tvm_access_ptr",
                                                     "tvm_stack_alloca",
                                                     "tvm_stack_make_array",
                                                     "tvm_stack_make_shape",
                                                     "tvm_thread_allreduce",
                                                     "tvm_fill_fragment",
                                                     "tvm_load_matrix_sync",
                                                     "tvm_store_matrix_sync",
                                                     "tvm_mma_sync",
                                                     "tvm_bmma_sync",
                                                     "TVMBackendAllocWorkspace",
                                                     "anylist_getitem",
                                                     "handle_add_byte_offset",
                                                     "lookup_param",
                                                     "ptr_byte_offset",
                                                     "start_profile_intrinsic",
                                                     "end_profile_intrinsic",
                                                     "tvm_throw_last_error",
                                                     "tvm_tuple"});
    add({.result = Fixed, .arity = 1, .dtype = dtypes::int32}, {"clz"});
    add({.result = Fixed, .arity = 0, .dtype = dtypes::int32}, {"vscale", "undef"});
    add({.result = Fixed, .arity = 0},
        {"break_loop", "continue_loop", "thread_return", "tvm_global_barrier_kinit"});
    add({.result = Fixed, .arity = 0, .dtype = {DType::Code::UInt, 32}}, {"tvm_warp_activemask"});
    add({.result = OfSecond, .arity = 5}, {"tvm_warp_shuffle", "tvm_warp_shuffle_up",
                                           "tvm_warp_shuffle_down", "tvm_warp_shuffle_xor"});
    add({.result = NamedFirst},
        {"reinterpret", "type_annotation", "call_extern", "call_pure_extern", "call_llvm_intrin",
         "call_llvm_pure_intrin", "get_active_lane_mask", "dp4a", "vectorcombine", "vectorhigh",
         "vectorlow"});
    add({.result = NamedLast}, {"tvm_struct_get"});
    return table;
  }();
  return all;
}

}  // namespace

const Intrinsic* find_intrinsic(std::string_view name) {
  const auto found = std::ranges::find(all_intrinsics(), name, &Intrinsic::name);
  return found == all_intrinsics().end() ? nullptr : &*found;
}

std::vector<std::string_view> intrinsic_names() {
  return map_each(all_intrinsics(), [](const Intrinsic& intrinsic) { return intrinsic.name; });
}

}  // namespace relax::script
