op: Clip
brief: Limits each element to a range around zero.
signatures:
  T: [float16, float32]
inputs:
  x: {dtype: T, doc: The values.}
  bias: {dtype: T, param_type: optional, doc: Added to x first.}
outputs:
  y: {dtype: T, doc: The limited values.}
  clipped: {dtype: int64, doc: How many elements were out of range.}
attrs:
  limit: {type: float, default: 1.0, doc: The largest magnitude.}
aicore:
  - socs: [ascend910b]
  - socs: [ascend950]
    signatures:
      T: [float16, float32, bfloat16]
reference: |
  if bias is not None:
      x = x + bias
  return np.clip(x, -limit, limit), np.sum(np.abs(x) > limit)
