op: Where
brief: Takes each element from one of two tensors, as a condition says. All three inputs are broadcast.

signatures:
  T: [float16, float32, bfloat16, int32, int64]
inputs:
  condition: {dtype: bool, doc: Which tensor each element comes from.}
  x1: {dtype: T, doc: The values where the condition is true.}
  x2: {dtype: T, doc: The values where the condition is false.}
outputs:
  y: {dtype: T, doc: The chosen values.}

aicore:
  - socs: [ascend910b, ascend950]

shapes: y = broadcast(condition, x1, x2)

reference: |
  return np.where(condition, x1, x2)

torch: |
  return torch.where(condition, x1, x2)
tolerance: exact

cases:
  mask:
    inputs: {condition: [8, 8], x1: [2, 8, 8], x2: []}
  by_hand:
    inputs: {condition: {value: [true, false]}, x1: {value: [[1, 2], [3, 4]]}, x2: {value: 0}}
    outputs: {y: {value: [[1, 0], [3, 0]]}}
  unknown_rows:
    inputs: {condition: [-1, 1], x1: [8], x2: []}
    outputs: {y: [-1, 8]}
  no_broadcast:
    inputs: {condition: [3], x1: [4], x2: [4]}
    fails: true
