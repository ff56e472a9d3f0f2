op: ArgMax
brief: Finds the index of the largest element along one axis.

signatures:
  T: [float16, float32, bfloat16, int32]
  Index: [int32, int64]
inputs:
  x: {dtype: T, doc: The values.}
outputs:
  y: {dtype: Index, doc: "The indices, in the shape of x without the axis. Among equal elements, the first wins."}
attrs:
  axis: {type: int, default: -1, doc: The axis to search. A negative axis counts from the end.}
  output_type: {type: dtype, default: int64, binds: Index, doc: The dtype of y.}

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  assert x[axis] > 0, "an empty axis has no largest element"
  y = reduce(x, [axis], False)

reference: |
  if not -x.ndim <= axis < x.ndim:
      raise ValueError(f"a tensor of rank {x.ndim} has no axis {axis}")
  return np.argmax(x, axis)

torch: |
  return torch.argmax(x, axis).to(output_type)
tolerance: exact

cases:
  logits:
    inputs: {x: [4, 100]}
  first_wins:
    inputs: {x: {value: [[1, 5], [3, 5]]}}
    attrs: {axis: 0, output_type: int32}
    outputs: {y: {value: [1, 0], dtype: int32}}
  one_candidate:
    inputs: {x: [3, 1]}
  unknown_rows:
    inputs: {x: [-1, 100]}
    outputs: {y: [-1]}
  empty_axis:
    inputs: {x: [4, 0]}
    fails: true
