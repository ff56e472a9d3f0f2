op: Split
brief: Cuts a tensor into equal parts along one axis.

signatures:
  T: [float16, float32, bfloat16, int8, int32, int64, bool]
  Index: [int32, int64]
inputs:
  split_dim: {dtype: Index, value_depend: optional, doc: "The axis, as one element. Below 0 it counts from the end."}
  x: {dtype: T, doc: The tensor to cut.}
outputs:
  y: {dtype: T, param_type: dynamic, doc: The parts in order.}
attrs:
  num_split: {type: int, doc: The number of parts. It must divide the extent of the axis.}

aicore:
  - socs: [ascend950]

shapes: |
  [axis] = values(split_dim)
  assert num_split > 0 and x[axis] % num_split == 0
  y = [replace(x, axis, x[axis] // num_split)] * num_split

reference: |
  if split_dim.size != 1 or not -x.ndim <= split_dim.item() < x.ndim:
      raise ValueError(f"split_dim must name one of {x.ndim} axes, but is {split_dim.tolist()}")
  axis = split_dim.item()
  if num_split < 1 or x.shape[axis] % num_split:
      raise ValueError(f"an extent of {x.shape[axis]} does not split into {num_split} equal parts")
  return np.split(x, num_split, axis)

torch: |
  return torch.tensor_split(x, num_split, split_dim.item())
tolerance: exact

cases:
  thirds:
    inputs: {split_dim: {value: -1}, x: [4, 48]}
    attrs: {num_split: 3}
  by_hand:
    inputs: {split_dim: {value: 1}, x: {value: [[1, 2], [3, 4]]}}
    attrs: {num_split: 2}
    outputs: {y: [{value: [[1], [3]]}, {value: [[2], [4]]}]}
  one_part:
    inputs: {split_dim: {value: -2}, x: [3, 4]}
    attrs: {num_split: 1}
  unknown_rows:
    inputs: {split_dim: {value: 1}, x: [-1, 6]}
    attrs: {num_split: 2}
    outputs: {y: [[-1, 3], [-1, 3]]}
  uneven:
    inputs: {split_dim: {value: 0}, x: [5]}
    attrs: {num_split: 2}
    fails: true
