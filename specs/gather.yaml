op: Gather
brief: Picks slices of a tensor along one axis, by their indices.

signatures:
  T: [float16, float32, bfloat16, int8, int32, int64, bool]
  Index: [int32, int64]
inputs:
  x: {dtype: T, doc: "The values, with rank 1 or more."}
  indices: {dtype: Index, doc: "Positions on the axis, from 0 to its extent minus 1. They may repeat."}
outputs:
  y: {dtype: T, doc: "The slices. It has the shape of x, with the axis replaced by the shape of indices."}
attrs:
  axis: {type: int, default: 0, doc: The axis to pick from. A negative axis counts from the end.}

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  assert -rank(x) <= axis < rank(x), "axis is out of range"
  position = axis % rank(x)
  y = x[:position] + indices + x[position + 1:]

reference: |
  if not -x.ndim <= axis < x.ndim:
      raise ValueError(f"axis {axis} is out of range for rank {x.ndim}")
  if ((indices < 0) | (indices >= x.shape[axis])).any():
      raise ValueError(f"each index must be at least 0 and less than {x.shape[axis]}")
  return np.take(x, indices, axis)

torch: |
  position = axis % x.ndim
  slices = torch.index_select(x, position, indices.flatten())
  return slices.reshape(x.shape[:position] + indices.shape + x.shape[position + 1:])
tolerance: exact

cases:
  embedding:
    inputs: {x: [4, 16], indices: {shape: [2, 5], range: [0, 3]}}
    outputs: {y: [2, 5, 16]}
  columns:
    inputs: {x: {value: [[1, 2, 3], [4, 5, 6]]}, indices: {value: [2, 0, 2]}}
    attrs: {axis: -1}
    outputs: {y: {value: [[3, 1, 3], [6, 4, 6]]}}
  scalar_index:
    inputs: {x: {value: [5, 6, 7]}, indices: {value: 1}}
    outputs: {y: {value: 6}}
  lowest_axis:
    inputs: {x: [3, 2], indices: {value: [2, 0]}}
    attrs: {axis: -2}
  unknown_batch:
    inputs: {x: [1000, 16], indices: [-1, 5]}
    outputs: {y: [-1, 5, 16]}
  bad_axis:
    inputs: {x: [4, 16], indices: {value: [0]}}
    attrs: {axis: 2}
    fails: true
