op: NonZero
brief: Lists the positions of the elements that are not zero. NaN is not zero, and -0.0 is zero.

signatures:
  T: [float16, float32, bfloat16, int8, int32, int64, bool]
inputs:
  x: {dtype: T, doc: "The values, with rank 8 at most."}
outputs:
  y:
    dtype: int64
    output_shape_depend_on_compute: true
    doc: One row for each element that is not zero, in row-major order, with its index on each axis of x.

aicore:
  - socs: [ascend910b, ascend950]

skip: [binding]  # the size of y depends on the values of x, which only the device has

shapes: |
  assert rank(x) <= 8, "x must have rank 8 at most"
  y = [unknown(prod(x)), rank(x)]
infer: [shape, dtype, range]  # CANN allocates y by the maximum of its range

reference: |
  if x.ndim > 8:
      raise ValueError(f"x must have rank 8 at most, but has {x.ndim}")
  return np.argwhere(x != 0)

torch: |
  return torch.nonzero(x)
tolerance: exact

cases:
  sparse:
    inputs: {x: {shape: [4, 16], range: [0, 1]}}
  matrix:
    inputs: {x: {value: [[0, 1, 0], [1, 0, 1]]}}
    outputs: {y: {value: [[0, 1], [1, 0], [1, 2]]}}
  nan_and_negative_zero:
    inputs: {x: {value: [-0.0, .nan], dtype: float32}}
    outputs: {y: {value: [[1]]}}
  scalar:
    inputs: {x: {value: 1}}
    outputs: {y: [1, 0]}
  highest_rank:
    inputs: {x: [2, 1, 1, 1, 1, 1, 2, 3]}
  unknown_rows:
    inputs: {x: [-1, 16]}
    outputs: {y: [-1, 2]}
  rank_too_high:
    inputs: {x: [1, 1, 1, 1, 1, 1, 1, 1, 1]}
    fails: true
