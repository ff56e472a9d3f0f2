op: TopK
brief: |
  Finds the k largest or smallest elements along one axis, in sorted order.

  Of two equal elements, the one with the lower index comes first. NaN counts as larger than every number.

signatures:
  T: [float16, float32, bfloat16, int8, uint8, int32, int64]
inputs:
  x: {dtype: T, doc: "The values, with rank 1 or more."}
  k:
    dtype: int64
    value_depend: optional
    doc: How many elements to keep, from 0 to the extent of the axis. It has one element.
outputs:
  y: {dtype: T, doc: "The elements. It has the shape of x, with extent k on the axis."}
  indices: {dtype: int64, doc: The position of each element on the axis.}
attrs:
  axis: {type: int, default: -1, doc: The axis to search. A negative axis counts from the end.}
  largest: {type: bool, default: true, doc: Whether to keep the largest elements or the smallest.}

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  [count] = values(k)
  assert 0 <= count <= x[axis], "k must be from 0 to the extent of the axis"
  y = indices = replace(x, axis, count)

reference: |
  if not -x.ndim <= axis < x.ndim:
      raise ValueError(f"axis {axis} is out of range for rank {x.ndim}")
  if k.size != 1 or not 0 <= k.item() <= x.shape[axis]:
      raise ValueError(f"k must be one number from 0 to {x.shape[axis]}, but is {k}")

  # Number the distinct values in ascending order, with NaN last. Unlike x, these numbers are safe to negate.
  comparable = x if np.issubdtype(x.dtype, np.integer) else x.astype(np.float64)
  levels = np.searchsorted(np.unique(comparable), comparable)
  order = np.argsort(-levels if largest else levels, axis, kind="stable")
  indices = np.take(order, np.arange(k.item()), axis)
  return np.take_along_axis(x, indices, axis), indices

torch: |
  # torch.topk does not define the order of equal elements.
  y, indices = torch.sort(x, dim=axis, descending=largest, stable=True)
  return y.narrow(axis, 0, k.item()), indices.narrow(axis, 0, k.item())
tolerance: exact

cases:
  experts:
    inputs: {x: [16, 64], k: {value: 8}}
    outputs: {y: [16, 8], indices: [16, 8]}
  ties:
    inputs: {x: {value: [3, 7, 3, 7, 0]}, k: {value: 3}}
    outputs: {y: {value: [7, 7, 3]}, indices: {value: [1, 3, 0]}}
  smallest_of_each_column:
    inputs: {x: {value: [[4, 1], [2, 1], [3, 5]]}, k: {value: 1}}
    attrs: {axis: 0, largest: false}
    outputs: {y: {value: [[2, 1]]}, indices: {value: [[1, 0]]}}
  nan_is_largest:
    inputs: {x: {value: [1, .nan, .inf], dtype: bfloat16}, k: {value: 2}}
    outputs: {y: {value: [.nan, .inf]}, indices: {value: [1, 2]}}
  large_integers:  # these two values would be equal in float64
    inputs: {x: {value: [9007199254740992, 9007199254740993], dtype: int64}, k: {value: 1}}
    outputs: {indices: {value: [1]}}
  whole_axis:
    inputs: {x: [2, 5], k: {value: 5}}
  nothing:
    inputs: {x: [2, 5], k: {value: 0}}
  unknown_rows:
    inputs: {x: [-1, 64], k: {value: 8}}
    outputs: {y: [-1, 8], indices: [-1, 8]}
  k_too_large:
    inputs: {x: [4], k: {value: 5}}
    fails: true
