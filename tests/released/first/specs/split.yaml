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

reference: |
  if split_dim.size != 1 or not -x.ndim <= split_dim.item() < x.ndim:
      raise ValueError(f"split_dim must name one of {x.ndim} axes, but is {split_dim.tolist()}")
  axis = split_dim.item()
  if num_split < 1 or x.shape[axis] % num_split:
      raise ValueError(f"an extent of {x.shape[axis]} does not split into {num_split} equal parts")
  return np.split(x, num_split, axis)
