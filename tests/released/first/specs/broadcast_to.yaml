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

reference: |
  if shape.ndim != 1 or not x.ndim <= shape.size <= 8:
      raise ValueError(f"shape must list {x.ndim} to 8 extents, but is {shape.tolist()}")
  if (shape < -1).any():
      raise ValueError(f"an extent cannot be below -1: {shape.tolist()}")
  own = (1,) * (shape.size - x.ndim) + x.shape
  return np.broadcast_to(x, [old if new == -1 else new for old, new in zip(own, shape.tolist())])
