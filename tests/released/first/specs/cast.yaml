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

reference: |
  return x.astype(dst_type)
