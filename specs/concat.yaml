op: Concat
brief: Joins tensors along an existing axis.

signatures:
  T: [float16, float32, bfloat16, int8, int32, int64, bool]
inputs:
  x: {dtype: T, param_type: dynamic, doc: One or more tensors. Their shapes may differ only on the axis.}
outputs:
  y: {dtype: T, doc: The joined tensor.}
attrs:
  axis: {type: int, default: 0, doc: The axis to join along. A negative axis counts from the end.}

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  assert len(x) > 0, "x must have at least one tensor"
  others = same(replace(part, axis, 0) for part in x)
  y = replace(others, axis, sum(part[axis] for part in x))

reference: |
  return np.concatenate(x, axis)

torch: |
  return torch.cat(x, axis)
tolerance: exact

cases:
  three_tensors:
    inputs: {x: [[4, 16], [1, 16], [8, 16]]}
  columns:
    inputs: {x: [{value: [[1], [2]]}, {value: [[3, 4], [5, 6]]}]}
    attrs: {axis: -1}
    outputs: {y: {value: [[1, 3, 4], [2, 5, 6]]}}
  one_is_empty:
    inputs: {x: [[0, 3], [2, 3]]}
    outputs: {y: [2, 3]}
  one_tensor:
    inputs: {x: [[2, 3]]}
  unknown_extents:
    inputs: {x: [[-1, 3], [2, -1]]}
    outputs: {y: [-1, 3]}
  other_axis_differs:
    inputs: {x: [[2, 3], [2, 4]]}
    fails: true
