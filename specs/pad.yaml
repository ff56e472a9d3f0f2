op: Pad
brief: Adds elements with a constant value before and after each axis of a tensor.

signatures:
  T: [float16, float32, bfloat16, int8, int32, int64]
  Index: [int32, int64]
inputs:
  x: {dtype: T, doc: The values.}
  paddings:
    dtype: Index
    value_depend: optional
    doc: One row for each axis of x, with the number of elements to add before it and after it. None may be negative.
  fill:
    dtype: T
    param_type: optional
    doc: The value of the new elements, with rank 0. Without it, they are 0.
outputs:
  y: {dtype: T, doc: The padded tensor.}

aicore:
  - socs: [ascend910b, ascend950]

skip: [binding]  # aclnn passes paddings as a flat list, and the op needs rank 2

shapes: |
  paddings: [rank(x), 2]
  fill: []
  counts = values(paddings)
  assert all(count >= 0 for count in counts), "paddings must not be negative"
  y = [counts[2 * axis] + x[axis] + counts[2 * axis + 1] for axis in range(rank(x))]

reference: |
  if paddings.shape != (x.ndim, 2):
      raise ValueError(f"paddings must have shape ({x.ndim}, 2), but has {paddings.shape}")
  if fill is not None and fill.ndim != 0:
      raise ValueError(f"fill must have rank 0, but has shape {fill.shape}")
  if x.ndim == 0:  # np.pad needs at least one axis
      return x
  return np.pad(x, paddings, constant_values=0 if fill is None else fill)

torch: |
  # PyTorch takes the value as a float, which cannot hold every int64. So this pads with 0 and then selects.
  counts = paddings.flip(0).flatten().tolist()
  y = torch.nn.functional.pad(x, counts)
  is_old = torch.nn.functional.pad(torch.ones_like(x, dtype=torch.bool), counts)
  return y if fill is None else torch.where(is_old, y, fill)
tolerance: exact

cases:
  image_border:
    inputs: {x: [2, 3, 8, 8], paddings: {value: [[0, 0], [0, 0], [1, 1], [2, 2]]}}
    outputs: {y: [2, 3, 10, 12]}
  with_fill:
    inputs: {x: {value: [[1, 2]]}, paddings: {value: [[1, 0], [0, 1]]}, fill: {value: 9}}
    outputs: {y: {value: [[9, 9, 9], [1, 2, 9]]}}
  empty:
    inputs: {x: [0], paddings: {value: [[1, 1]]}}
    outputs: {y: {value: [0, 0]}}
  large_fill:
    inputs: {x: {value: [1], dtype: int64}, paddings: {value: [[0, 1]]}, fill: {value: 9007199254740993}}
    outputs: {y: {value: [1, 9007199254740993]}}
  unknown_rows:
    inputs: {x: [-1, 4], paddings: {value: [[1, 1], [0, 2]]}}
    outputs: {y: [-1, 6]}
  negative_padding:
    inputs: {x: [4], paddings: {value: [[-1, 0]]}}
    fails: true
