op: Transpose
brief: Reorders the axes of a tensor.

signatures:
  T: [float16, float32, bfloat16, int8, int32, int64, bool]
  Index: [int32, int64]
inputs:
  x: {dtype: T, doc: The values.}
  perm:
    dtype: Index
    value_depend: optional
    doc: Each axis of x once, in the new order. A negative axis counts from the end.
outputs:
  y: {dtype: T, doc: "The reordered tensor. Its axis i is axis perm[i] of x."}

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  perm: [rank(x)]
  order = [axis + rank(x) if axis < 0 else axis for axis in values(perm)]
  assert all(axis in order for axis in range(rank(x))), "perm must name each axis of x once"
  y = [x[axis] for axis in order]

reference: |
  if perm.shape != (x.ndim,):
      raise ValueError(f"perm must have shape ({x.ndim},), but has {perm.shape}")
  return np.transpose(x, perm.tolist())

torch: |
  return x.permute(perm.tolist())
tolerance: exact

cases:
  channels_last:
    inputs: {x: [2, 3, 8, 16], perm: {value: [0, 2, 3, 1]}}
    outputs: {y: [2, 8, 16, 3]}
  matrix:
    inputs: {x: {value: [[1, 2, 3], [4, 5, 6]]}, perm: {value: [-1, 0]}}
    outputs: {y: {value: [[1, 4], [2, 5], [3, 6]]}}
  scalar:
    inputs: {x: {value: 7}, perm: {value: []}}
    outputs: {y: {value: 7}}
  unknown_batch:
    inputs: {x: [-1, 3, 8], perm: {value: [1, 0, 2]}}
    outputs: {y: [3, -1, 8]}
  repeated_axis:
    inputs: {x: [2, 3], perm: {value: [1, -1]}}
    fails: true
