op: DistributeBarrier
header: |
  Follows the definition of DistributeBarrier by Huawei Technologies Co., Ltd., which is published
  under the CANN Open Software License Agreement Version 2.0.
brief: |
  Waits until every rank of a communication group has reached it.

  The reference function shows the view of one rank: it returns x_ref unchanged and does not synchronise.

signatures:
  T: [bfloat16, float16, float32, bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float8_e5m2,
      float8_e4m3fn, float4_e1m2, float4_e2m1, hifloat8, int4]
defaults: {format_list: [ND], auto_contiguous: true}
inputs:
  x_ref:
    dtype: T
    doc: Any tensor. It only ties the barrier into the graph.
  time_out:
    param_type: optional
    dtype_list: [int32]
    doc: How long to wait, with shape [1].
  elastic_info:
    param_type: optional
    dtype_list: [int32]
    doc: The state of a group that has been scaled down, with shape [4 + 2 * world_size].
outputs:
  x_ref:
    dtype: T
    doc: The input, unchanged.
attrs:
  group: {type: string, doc: The name of the communication group.}
  world_size: {type: int, doc: "The number of ranks, from 2 to 1024."}

aicore:
  - socs: [ascend950, ascend910_93]
    config:
      aclnnSupport.value: support_aclnn
      jitCompile.flag: static_true
      multiKernelSupportDynamicGraph.value: multi_kernel
mc2: {hccl_groups: [group]}
cpp: {config_name: aicore_config}

allow: [binding-incomplete]  # PyTorch has no hifloat8, and no dtypes for single 4-bit values

shapes: |
  assert 2 <= world_size <= 1024
  time_out: [1]
  elastic_info: [4 + 2 * world_size]

reference: |
  if not 2 <= world_size <= 1024:
      raise ValueError(f"world_size must be from 2 to 1024, but is {world_size}")
  if time_out is not None and time_out.shape != (1,):
      raise ValueError(f"time_out must have shape (1,), but has {time_out.shape}")
  if elastic_info is not None and elastic_info.shape != (4 + 2 * world_size,):
      raise ValueError(f"elastic_info must have shape ({4 + 2 * world_size},), but has {elastic_info.shape}")
  return x_ref

tolerance: exact

cases:
  plain:
    inputs: {x_ref: [4, 16]}
    attrs: {group: world, world_size: 8}
  scaled_down:
    inputs: {x_ref: {value: [1, 2]}, time_out: {value: [1000]}, elastic_info: {shape: [8], range: [0, 1]}}
    attrs: {group: world, world_size: 2}
    outputs: {x_ref: {value: [1, 2]}}
  largest_group:
    inputs: {x_ref: [4]}
    attrs: {group: world, world_size: 1024}
  unknown_rows:
    inputs: {x_ref: [-1, 16]}
    attrs: {group: world, world_size: 8}
    outputs: {x_ref: [-1, 16]}
  one_rank:
    inputs: {x_ref: [4]}
    attrs: {group: world, world_size: 1}
    fails: true
