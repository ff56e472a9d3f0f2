op: Cast
brief: Converts each element of a tensor to another dtype.

signatures:
  X, Y:
    - [[float16, float32, bfloat16], [float16, float32, bfloat16, int32, bool]]
    - [[int8, int32, int64, bool],   [float16, float32, int32, int64]]
inputs:
  x: {dtype: X, doc: The values.}
outputs:
  y: {dtype: Y, doc: The converted values. A float that becomes an integer loses its fraction.}
attrs:
  dst_type: {type: dtype, binds: Y, doc: The dtype of y.}

aicore:
  - socs: [ascend910b, ascend950]

shapes: y = x

reference: |
  return x.astype(dst_type)

torch: |
  return x.to(dst_type)
tolerance: exact

cases:
  to_float16:
    inputs: {x: [4, 16]}
    attrs: {dst_type: float16}
  fraction_is_lost:
    inputs: {x: {value: [1.75, -1.75, 0.5], dtype: float32}}
    attrs: {dst_type: int32}
    outputs: {y: {value: [1, -1, 0]}}
  unknown_rows:
    inputs: {x: [-1, 16]}
    attrs: {dst_type: float32}
    outputs: {y: [-1, 16]}
