# Every setter of CANN's OpDef API, once.
op: Everything
signatures:
  T: [float16, float32]
inputs:
  x:
    dtype: T
    format: NCHW
    dtype_for_bin_query: float16
    format_for_bin_query: ND
    auto_contiguous: true
    comment: The values.
  mask: {dtype_list: [bool, uint8], format_list: [ND, NHWC], unknown_shape_format: null, ignore_contiguous: true}
  size: {dtype: int64, value_depend: optional, depend_scope: tiling}
  alpha: {scalar: true, to: x}
  betas: {scalar_list: true, to: float32}
  twin: {follow: mask, follow_type: dtype, param_type: optional, version: 1}
outputs:
  y: {follow: x, output_shape_depend_on_compute: true}
  count: {dtype: int32, init_value: 0}
  total: {dtype: T, init_value: [{type: float16, value: 1.5}, {type: float32, value: -2}]}
  most: {dtype: uint64, param_type: dynamic, init_value: [{type: uint64, value: 18446744073709551615}]}
attrs:
  group: string
  mode: {type: dtype, default: bfloat16, version: 2, comment: The mode.}
aicore:
  - socs: [ascend910b]
    config: {dynamic_compile_static: false, dynamic_rank_support: null, opFile.value: 1.10}
aicpu: {engine: E, flag_partial: true, compute_cost: 7, flag_async: true, opInfo.opsFlag: OPS_FLAG_OPEN}
hostcpu: {op_kernel_lib: L, kernel_so: k.so, function_name: F, user_defined: true}
mc2: {hccl_groups: [group], hccl_server_types: {all: aicpu, ascend910b: ccu}}
enable_fall_back: true
format_match_mode: strict
launch_with_zero_ele_output_tensors: true
comment: {category: math, brief: [One., Two.], see: Add}
cpp:
  includes: [graph/operator.h, <cstdint>]
  callbacks:
    infer_shape: calls::Any
    infer_shape_range: calls::Any
    infer_data_type: calls::Any
    tiling: calls::Any
    check_support: calls::Any
    op_select_format: calls::Any
    op_support_info: calls::Any
    op_spec_info: calls::Any
    param_generalize: calls::Any
  preamble: |
    namespace calls {
    static uint32_t Any(const ge::Operator&, ge::AscendString&) { return 0; }
    } // namespace calls
