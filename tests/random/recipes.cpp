// Operands stay inside each operator's domain: what TVM computes from a NaN, an index out of bounds
// or a division by zero depends on the processor.

#include "tests/random/recipes.h"

namespace relax::random_programs {

const std::vector<Recipe>& recipes() {
  using enum Elements;
  constexpr bool literal = true;
  constexpr bool unusable = false;
  // clang-format off
  static const std::vector<Recipe> table{
      // Element by element.
      {"asinh atan cos erf sigmoid sin tanh isfinite isinf isnan", {Floats}, "$x"},
      {"acos asin cosh exp sinh tan", {Floats}, "R.sin($x)"},
      {"atanh", {Floats}, "R.multiply(R.sin($x), R.const(0.5, '$dtype'))"},
      {"acosh log rsqrt sqrt", {Floats}, "R.add(R.abs($x), R.const(1.5, '$dtype'))"},
      {"abs ceil floor negative round sign square trunc", {Numbers}, "$x"},
      {"nn.gelu nn.gelu_tanh nn.relu nn.relu6 nn.selu nn.silu nn.dropout", {Floats}, "$x"},
      {"nn.leakyrelu", {Floats}, "$x<|, alpha=0.2>"},
      {"nn.softplus", {Floats}, "$x<|, beta=2.0><|, threshold=0.5>"},
      {"nn.prelu", {Floats, 1}, "$x, {$size}, axis=$positive_axis"},
      {"clip", {Numbers}, "$x, <0|-1>, $k"},
      {"astype", {Any}, "$x, '<float32|float16|float64|int32|int64>'"},
      {"wrap_param", {Floats}, "$x, '<float32|float16>'"},
      {"logical_not", {Bools}, "$x"},
      {"bitwise_not", {Integers}, "$x"},
      {"add subtract multiply maximum minimum equal not_equal less less_equal greater greater_equal",
       {Numbers}, "<$x, {$like}|{$like}, $x|$x, {$shape}|$x, R.const($k, '$dtype')>"},
      {"divide floor_divide floor_mod mod", {Numbers},
       "$x, <R.const($k, '$dtype')|R.add(R.abs({$like}), R.const(1, '$dtype'))>"},
      {"power", {Floats}, "R.sigmoid($x), <R.sin({$like})|R.const($k, '$dtype')>"},
      {"atan2 log_add_exp", {Floats}, "R.sin($x), R.cos({$like})"},
      {"logical_and logical_or logical_xor", {Bools}, "$x, {$like}"},
      {"bitwise_and bitwise_or bitwise_xor", {Integers}, "$x, {$like}"},
      {"left_shift right_shift", {Integers}, "$x, R.clip({$like}, 0, 3)"},
      {"where", {Numbers}, "{$like:bool}, $x, {$like}"},
      {"ewise_fma", {Numbers}, "$x, {$shape}, {$shape}"},
      {"quantize", {Floats, 1}, "R.astype($x, 'float32'), R.const(0.125, 'float32'), R.const($k, 'int8'), axis=$axis"},
      {"dequantize", {Any, 1},
       "{$shape:int8}, <R.const(0.5, 'float32')|{$size:float32}>, <R.const(1, 'int8')|{$size:int8}>, axis=$axis"},

      // Reductions and products.
      {"sum prod max min", {Numbers, 1}, "$x<|, axis=$axis|, axis=$axes><|, keepdims=True>"},
      {"mean std variance", {Floats, 1}, "$x<|, axis=$axis|, axis=$axes><|, keepdims=True>"},
      {"argmax argmin", {Numbers, 1}, "$x<|, axis=$axis><|, keepdims=True>"},
      {"median", {Floats, 1}, "$x<|, axis=$axis<|, keepdims=True>>"},
      {"median", {Floats, 1}, "$x, keepdims=True", unusable},
      {"size", {Any}, "$x"},
      {"collapse_sum_like", {Numbers}, "$x, {$like}"},
      {"collapse_sum_to", {Numbers}, "$x, R.shape([$like])"},
      {"matmul", {Numbers, 1}, "$x, <{$last, $k}|{$last}|{1, $last, $k}>"},
      {"linear", {Floats, 1}, "$x, {$k, $last}<|, {$k}>"},
      {"outer", {Numbers, 1, 1}, "$x, {$k}"},
      {"einsum", {Numbers, 2, 2},
       R"(<($x,), '<ij-\>ji|ij-\>i|ij>'|($x, {$last, $k}), '<ij,jk-\>ik|ij,jk>'|($x, {$shape}), '...i,...i-\>...'>)"},

      // Creation.
      {"zeros ones", {Numbers}, "R.shape([$shape]), '$dtype'"},
      {"zeros_like ones_like", {Numbers}, "$x<|, 'int32'>"},
      {"full", {Numbers}, "R.shape([$shape]), <R.const($k, '$dtype')|{}><|, 'float32'>"},
      {"full_like", {Numbers}, "$x, <R.const($k, '$dtype')|{}>"},
      {"arange", {Numbers, 1}, "<0|-1>, $size, $k, '$dtype'"},
      {"eye", {Numbers, 1}, "$size, $k, <0|1|-1>, '$dtype'"},
      {"eye_like", {Numbers, 2, 2}, "$x, <0|1|-1>"},
      {"hamming_window", {Floats}, "<4|7>, <True|False>, 0.54, 0.46, '$dtype'"},
      {"tril triu", {Numbers, 2}, "$x<|, 1|, -1>"},
      {"one_hot", {Integers, 0, 3}, "$x, R.prim_value(<1|5>), R.prim_value(0), $k<|, axis=0>"},

      // Shapes.
      {"reshape", {Any, 1}, "$x, <[$reversed]|[$size, -1]|[-1]|[1, $shape]>"},
      {"flatten", {Any}, "$x"},
      {"nn.batch_flatten", {Any, 2}, "$x"},
      {"permute_dims", {Any, 1}, "$x<|, $order>"},
      {"expand_dims", {Any, 0, 3}, "$x, <0|-1|[0, -1]|$positive_axis>"},
      {"squeeze", {Any, 0, 3}, "R.expand_dims($x, $positive_axis), $positive_axis"},
      {"squeeze", {Any, 0, 4, literal}, "$x"},
      {"broadcast_to", {Any, 0, 3}, "<$x|{$like}>, R.shape([<|$k, >$shape])"},
      {"flip", {Any, 1}, "$x, $axis"},
      {"layout_transform", {Numbers, 2, 2, literal},
       "$x, lambda i, j: <(j, i)|(i, j // 2, j % 2), pad_value=0>"},
      {"concat", {Any, 1}, "($x, {$resized}<|, $x>), axis=$axis"},
      {"stack", {Any, 1, 3}, "($x, {$shape}), axis=$axis"},
      {"split", {Any, 1, 4, false, 3}, "$x, <2|[1]|[1, 2]>, axis=$axis"},
      {"repeat", {Any, 1}, "$x, $k<|, axis=$axis>"},
      {"tile", {Any, 0, 3}, "$x, <$k|[$k, $j]>"},
      {"meshgrid", {Numbers, 1, 1}, "<($x, {$k})|($x, {$shape}), 'xy'>"},
      {"nn.pad", {Floats, 1, 3, false, 3},
       "$x, $pads<|, pad_value=1.5|, 'reflect'|, 'replicate'|, 'circular'>"},
      {"nn.pixel_shuffle", {Floats}, "{$k, <4|8>, $j, 2}, 2"},
      {"shape_to_tensor", {Any, 1},
       "<R.shape_of($x)|R.shape([$shape])|R.tensor_to_shape(R.const([$k, $j], 'int64'))>"},
      {"memory.view", {Numbers, 1}, "$x, R.shape([$reversed])"},
      {"memory.ensure_zero_offset builtin.stop_lift_params", {Any}, "$x"},

      // Indexing.
      {"strided_slice", {Any, 1, 4, false, 3},
       "$x, [$axis], <[<0|1>], [<2|-1|9>]<|, [2]>|[2], [0], [<-1|-2>]>"},
      // On a symbolic axis, TVM's kernel does not count a negative begin from the end.
      {"strided_slice", {Any, 1, 4, literal, 3}, "$x, [$axis], [-1], [0], [<-1|-2>]"},
      {"dynamic_strided_slice", {Numbers, 2, 2, false, 3},
       "$x, R.const([0, 1], 'int64'), R.const([$k, 3], 'int64'), R.const([1, $j], 'int64')"},
      // With other sizes, TVM's kernel reads past the end of the source.
      {"slice_scatter", {Numbers}, "{$k, 3}, {$k, 2}, <0, 3, 2|1, 3, 1>, axis=1"},
      {"take", {Numbers, 1, 3}, "$x, {<$k|$k, $j>:int64}, axis=$axis, mode='<clip|wrap>'"},
      {"take", {Any, 1, 3, false, 2}, "$x, R.clip({<$k|$k, $j|>:int32}, 0, 1), axis=$axis"},
      {"gather_elements", {Numbers, 1, 4, false, 2}, "$x, R.clip({$resized:int64}, 0, 1), axis=$axis"},
      {"gather_nd", {Numbers, 2, 4, false, 2}, "$x, R.clip({$k, <1|2>:int64}, 0, 1)"},
      {"index_tensor", {Numbers, 2, 4, false, 2},
       "$x, (R.clip({$k:int64}, 0, 1), <|R.clip({$k:int64}, 0, 1)>)"},
      {"index_put", {Numbers, 2, 2, false, 2},
       "$x, (R.const([0, 1], 'int64'), R.clip({2:int64}, 0, 1)), {2}<|, accumulate=True>"},
      {"scatter_elements", {Numbers, 1, 4, false, 2},
       "$x, R.clip({$resized:int64}, 0, 1), {$resized}, axis=$axis<|, reduction='<add|mul|max|min>'>"},
      {"scatter_nd", {Numbers, 2, 2, false, 2},
       "$x, R.const([[1], [0]], 'int64'), {2, $last}<|, '<add|mul|max|min>'>"},

      // Ordering.
      {"cumsum cumprod", {Numbers, 1, 3}, "$x<|, axis=$axis><|, exclusive=True>"},
      {"sort argsort", {Numbers, 1}, "$x, axis=$axis<|, descending=True>"},
      {"topk", {Numbers, 1, 4, false, 3},
       "$x, k=$k, axis=$axis<|, ret_type='<values|indices>'><|, largest=False>"},
      {"unique", {Integers, 1}, "R.flatten($x)<|, sorted=False><|, return_index=True><|, return_inverse=True><|, return_counts=True>"},
      {"nonzero", {Integers, 1, 3}, "$x"},
      {"bucketize", {Floats, 1}, "$x, R.const([-0.5, 0.0, 0.25], '$dtype')<|, out_int32=True><|, right=True>"},
      {"multinomial_from_uniform", {Floats, 2, 2},
       "R.nn.softmax($x), R.sigmoid({$k, 1}), R.zeros(($k, 1), 'int64')"},

      // Layers.
      {"nn.softmax nn.log_softmax", {Floats, 1}, "$x<|, axis=$axis>"},
      {"nn.layer_norm", {Floats, 1, 4, false, 3}, "$x, {$last}, {$last}, axes=[-1]<|, epsilon=0.01>"},
      {"nn.rms_norm", {Floats, 1}, "$x, {$last}, axes=[-1]<|, epsilon=0.01>"},
      {"nn.batch_norm", {Floats, 2, 4, false, 3},
       "$x, {$size}, {$size}, {$size}, R.sigmoid({$size}), axis=$positive_axis<|, training=False><|, center=False><|, scale=False>"},
      {"nn.group_norm", {Floats}, "{$k, 4, 3, $j}, {4}, {4}, num_groups=<1|2>, channel_axis=1, axes=[2, 3]"},
      {"nn.instance_norm", {Floats, 4, 4, false, 3}, "$x, {$columns}, {$columns}, channel_axis=1, axes=[2, 3]"},
      {"nn.conv1d", {Floats, 3, 3, false, 3},
       "$x, <{$k, $columns, 2}<|, dilation=2>|{$k, 2, $last}, data_layout='NWC', kernel_layout='OWI'><|, strides=2><|, padding=1|, padding=[0, 1]>"},
      {"nn.conv2d", {Floats, 4, 4, false, 3},
       "$x, <{$k, $columns, $j, 2}|{2, 2, $last, $k}, data_layout='NHWC', kernel_layout='HWIO', dilation=2><|, strides=[2, 1]><|, padding=1|, padding=[0, 1, 1, 0]>"},
      {"nn.conv2d", {Floats, 4, 4, literal, 3}, "$x, {$columns, 1, $j, $k}, groups=$columns"},
      {"nn.conv3d", {Floats, 5, 5, false, 3}, "$x, {$k, $columns, $j, 2, 2}<|, strides=2><|, padding=[0, 1, 0]>"},
      {"nn.conv1d_transpose", {Floats, 3, 3, false, 3},
       "$x, {$columns, $k, $j}<|, strides=2<|, output_padding=1>><|, padding=1>"},
      {"nn.conv2d_transpose", {Floats, 4, 4, false, 3},
       "$x, {$columns, $k, $j, 2}<|, strides=2<|, output_padding=1>><|, padding=1>"},
      {"nn.conv3d_transpose", {Floats, 5, 5, false, 3}, "$x, {$columns, $k, $j, 2, 1}<|, strides=[1, 2, 1]><|, padding=1>"},
      {"nn.max_pool1d nn.avg_pool1d", {Floats, 3, 3, false, 3},
       "$x, pool_size=<2|3><|, strides=2><|, padding=1><|, ceil_mode=True><|, layout='NWC'>"},
      {"nn.max_pool2d nn.avg_pool2d", {Floats, 4, 4, false, 3},
       "$x, pool_size=<2<|, dilation=2>|[3, 2]><|, strides=2><|, padding=1><|, ceil_mode=True><|, count_include_pad=True><|, layout='NHWC'>"},
      {"nn.max_pool3d nn.avg_pool3d", {Floats, 5, 5, false, 3}, "$x, pool_size=2<|, strides=2><|, padding=[1, 0, 0]><|, layout='NDHWC'>"},
      {"nn.adaptive_avg_pool1d", {Floats, 3, 3}, "$x<|, $k>"},
      {"nn.adaptive_avg_pool2d", {Floats, 4, 4}, "$x<|, [$k, $j]><|, layout='NHWC'>"},
      {"nn.adaptive_avg_pool3d", {Floats, 5, 5}, "$x, [$k, 1, $j]"},
      {"nn.attention", {Floats, 4, 4, literal}, "$x, {$shape}, {$shape}<|, causal_mask='<TopLeft|BottomRight>'>"},
      {"nn.attention_bias", {Floats}, "{1, $k, 2, 3}, {1, $j, 2, 3}, {1, $j, 2, 4}, {1, 2, $k, $j}"},
      {"nn.attention_var_len", {Floats},
       "{1, 4, $k, 2}, {1, 4, $k, 2}, {1, 4, $k, 2}, R.const([0, 4], 'int32'), R.const(4, 'int32')"},
      {"image.resize2d", {Floats, 4, 4},
       "$x, [<2|5>, $k], method='<linear|cubic|nearest_neighbor>'<|, coordinate_transformation_mode='<asymmetric|pytorch_half_pixel>'><|, layout='NHWC'>"},
      {"image.resize3d", {Floats, 5, 5}, "$x, [2, $j, $k], method='<linear|nearest_neighbor>'"},
      {"image.affine_grid", {Floats}, "{$k, 2, 3}, [<2|3>, 4]"},
      {"image.grid_sample", {Floats, 4, 4, false, 2},
       "$x, {$rows, 2, $k, $j}<|, method='nearest'><|, padding_mode='<border|reflection>'><|, align_corners=True>",
       unusable},

      // Detection.
      {"vision.get_valid_counts", {Floats}, "{$k, $j, 6}<|, score_threshold=0.25>"},
      {"vision.non_max_suppression", {Floats},
       "{$k, 4, 6}, {$k:int32}, {$k, 4:int32}<|, return_indices=False>"},
      {"vision.all_class_non_max_suppression", {Floats},
       "{$k, 5, 4:float32}, {$k, $j, 5:float32}, R.const(2, 'int64'), R.const(0.5, 'float32'), R.const(0.0, 'float32')"},
      {"vision.multibox_transform_loc", {Floats}, "{$k, $j, 2}, {$k, 8}, {1, 2, 4}<|, clip=True>"},
      {"vision.roi_align vision.roi_pool", {Floats, 4, 4, false, 3},
       "$x, R.const([[0, 0, 0, 2, 2]], '$dtype'), ($k, $j), 1.0"},

      // Training.
      {"nn.cross_entropy_with_logits", {Floats, 1, 2}, "$x, {$shape}"},
      {"nn.nll_loss", {Floats, 2, 2, false, 2},
       "$x, R.clip({$rows:int64}, 0, 1)<|, R.sigmoid({$last})>, reduction='<mean|sum|none>'"},
      {"grad.no_grad grad.start_checkpoint grad.end_checkpoint", {Floats}, "$x"},
      {"grad.nll_loss_backward", {Floats, 2, 2, false, 2},
       "{}, $x, R.clip({$rows:int64}, 0, 1)<|, R.sigmoid({$last})>, reduction='<mean|sum>'"},
      {"grad.take_backward", {Floats, 2, 2, false, 2}, "{$k, $last}, $x, R.clip({$k:int64}, 0, 1), axis=0"},
      // Where windows overlap, TVM's kernel reads past the end of its own buffer.
      {"grad.max_pool2d_backward", {Floats},
       "{$k, $j, 2, 2}, {$k, $j, 4, 4}, strides=(2, 2), pool_size=(2, 2)"},
      {"grad.avg_pool2d_backward", {Floats},
       "{$k, $j, 2, 2}, <{$k, $j, 3, 3}|{$k, $j, 4, 4}, strides=(2, 2)>, pool_size=(2, 2)"},
  };
  // clang-format on
  return table;
}

}  // namespace relax::random_programs
