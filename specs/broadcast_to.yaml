op: BroadcastTo
header: |
  Follows the definition of BroadcastTo by Huawei Technologies Co., Ltd., which is published
  under the CANN Open Software License Agreement Version 2.0.
brief: Repeats a tensor along new axes and axes of extent 1 until it has the given shape.

signatures:
  xDType: [int8, int32, int64, uint8, float16, float32, bfloat16, uint32, bool, hifloat8, float8_e5m2, float8_e4m3fn,
           int16]
  xFormat: ND
  constDType: [int32, int64]
defaults: {format: xFormat}
inputs:
  x:
    dtype: xDType
    doc: The tensor to repeat.
  shape:
    dtype: constDType
    value_depend: optional
    doc: The shape of the result, with 8 entries at most. -1 keeps the extent of x, or means 1 on a new leading axis.
outputs:
  y:
    dtype: xDType
    doc: The repeated tensor.

aicore:
  - socs: [ascend950]
    config: {dynamic_format: false, precision_reduce: null, opFile.value: broadcast_to_apt}
cpp: {tables: static}

allow: [binding-incomplete]  # PyTorch has no hifloat8

shapes: |
  shape: [n]
  assert rank(x) <= n <= 8, "shape must have at least the rank of x, and 8 entries at most"
  own = [1] * (n - rank(x)) + x
  y = [old if new == -1 else new for old, new in zip(own, values(shape))]
  assert broadcast(x, y) == y, "only an extent of 1 can be repeated"

reference: |
  if shape.ndim != 1 or not x.ndim <= shape.size <= 8:
      raise ValueError(f"shape must list {x.ndim} to 8 extents, but is {shape.tolist()}")
  if (shape < -1).any():
      raise ValueError(f"an extent cannot be below -1: {shape.tolist()}")
  own = (1,) * (shape.size - x.ndim) + x.shape
  return np.broadcast_to(x, [old if new == -1 else new for old, new in zip(own, shape.tolist())])

torch: |
  x = x.reshape((1,) * (len(shape) - x.ndim) + x.shape)  # PyTorch does not accept -1 on a new axis
  return torch.broadcast_to(x, shape.tolist())
tolerance: exact

cases:
  rows:
    inputs: {x: [1, 16], shape: {value: [4, 8, -1]}}
    outputs: {y: [4, 8, 16]}
  by_hand:
    inputs: {x: {value: [[1], [2]]}, shape: {value: [2, 3]}}
    outputs: {y: {value: [[1, 1, 1], [2, 2, 2]]}}
  highest_rank:
    inputs: {x: [3], shape: {value: [2, 1, 1, 1, 1, 1, 2, 3]}}
  unknown_rows:
    inputs: {x: [-1, 1], shape: {value: [-1, 3]}}
    outputs: {y: [-1, 3]}
  extent_is_not_1:
    inputs: {x: [2], shape: {value: [4]}}
    fails: true
