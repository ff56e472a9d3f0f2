op: ReduceSum
brief: Sums a tensor over some of its axes.

signatures:
  T: [float16, float32, bfloat16]
  Index: [int32, int64]
inputs:
  x: {dtype: T, doc: The values.}
  axes:
    dtype: Index
    value_depend: optional
    doc: A list of axes. A negative axis counts from the end, and a repeated one counts once. An empty list sums nothing.
outputs:
  y: {dtype: T, doc: The sums.}
attrs:
  keep_dims: {type: bool, default: false, doc: Whether a summed axis stays with extent 1.}

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  axes: [_]
  assert all(-rank(x) <= axis < rank(x) for axis in values(axes)), "an axis is out of range"
  y = reduce(x, values(axes), keep_dims)

reference: |
  if axes.ndim != 1 or not all(-x.ndim <= axis < x.ndim for axis in axes):
      raise ValueError(f"axes must list axes of a tensor of rank {x.ndim}, but is {axes.tolist()}")
  distinct = {axis % x.ndim for axis in axes.tolist()}
  return x.astype(np.float64).sum(tuple(distinct), keepdims=keep_dims)

torch: |
  distinct = {axis % x.ndim for axis in axes.tolist()}
  return x.sum(tuple(distinct), keepdim=keep_dims) if distinct else x  # in PyTorch, empty axes mean all axes
tolerance: stat_rel_err

cases:
  two_axes:
    inputs: {x: [4, 8, 16], axes: {value: [0, -1]}}
    attrs: {keep_dims: true}
    outputs: {y: [1, 8, 1]}
  by_hand:
    inputs: {x: {value: [[1, 2], [3, 4]]}, axes: {value: [1]}}
    outputs: {y: {value: [3, 7]}}
  lowest_and_highest_axis:
    inputs: {x: [2, 3, 4], axes: {value: [-3, 2]}}
  unknown_rows:
    inputs: {x: [-1, 16], axes: {value: [1]}}
    outputs: {y: [-1]}
  wrong_axis:
    inputs: {x: [4, 16], axes: {value: [2]}}
    fails: true
