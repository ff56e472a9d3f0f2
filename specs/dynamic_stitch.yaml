op: DynamicStitch
header: |
  Follows the definition of DynamicStitch by Huawei Technologies Co., Ltd., which is published
  under the CANN Open Software License Agreement Version 2.0.
brief: Merges the rows of several tensors into one, with each row at the position given by its index.

signatures:
  xDType: [int8, uint8, int16, uint16, int32, uint32, int64, uint64, bool, float16, bfloat16, float32, double,
           complex64]
  indicesDType: int32
  xFormat: ND
defaults: {format: xFormat, auto_contiguous: true}
inputs:
  indices:
    param_type: dynamic
    dtype: indicesDType
    doc: Row numbers, from 0. If one repeats, the last wins, in list order and then row-major order.
  x:
    param_type: dynamic
    dtype: xDType
    doc: The rows. Each tensor has the shape of its indices, followed by a tail that all share.
outputs:
  y:
    dtype: xDType
    doc: >
      Its shape is the largest index plus 1, then the tail. A row without an index is unspecified on the device
      and zero in the reference function.
attrs:
  N: {type: int, default: 1, doc: "The length of both lists. Above 64, the op does not run on AI Core."}

aicore:
  - socs: [ascend950]
    config: {dynamic_format: false, precision_reduce: null, opFile.value: dynamic_stitch_apt}
constants: {AICORE_CHECK_LIST_CNT: 64}
check_support:
  N: {min: 1, max: AICORE_CHECK_LIST_CNT}
cpp: {tables: anonymous}

skip: [binding]  # the size of y depends on the values of indices, which only the device has

shapes: |
  assert N >= 1 and N == len(indices) == len(x)
  assert all(data[:rank(index)] == index for index, data in zip(indices, x))
  tail = same(data[rank(index):] for index, data in zip(indices, x))
  assert all(row >= 0 for index in indices for row in values(index)), "an index is negative"
  y = [max(max([-1, *values(index)]) for index in indices) + 1, *tail]

reference: |
  if N < 1 or not N == len(indices) == len(x):
      raise ValueError(f"N is {N}, but there are {len(indices)} indices and {len(x)} tensors")
  tail = x[0].shape[indices[0].ndim:]
  for index, data in zip(indices, x):
      if data.shape != index.shape + tail:
          raise ValueError(f"expected a tensor of shape {index.shape + tail}, but got {data.shape}")
  targets = np.concatenate([index.ravel() for index in indices])
  if (targets < 0).any():
      raise ValueError("an index is negative")
  rows = np.concatenate([data.reshape(index.size, *tail) for index, data in zip(indices, x)])

  # NumPy does not define which of two writes to the same row is kept, so each row is written once.
  targets, last = np.unique(targets[::-1], return_index=True)
  y = np.zeros((int(targets.max(initial=-1)) + 1, *tail), rows.dtype)
  y[targets] = rows[::-1][last]
  return y

torch: |
  targets = torch.cat([index.flatten() for index in indices]).tolist()
  tail = x[0].shape[indices[0].ndim:]
  rows = torch.cat([data.reshape((index.numel(), *tail)) for index, data in zip(indices, x)])
  y = rows.new_zeros((max(targets, default=-1) + 1, *tail))
  for target, row in zip(targets, rows):
      y[target] = row
  return y
tolerance: exact

cases:
  interleaved:
    inputs: {indices: [{value: [0, 2]}, {value: [1, 3]}], x: [[2, 16], [2, 16]]}
    attrs: {N: 2}
    outputs: {y: [4, 16]}
  last_wins:
    inputs: {indices: [{value: [1, 0]}, {value: [1]}], x: [{value: [1, 2]}, {value: [3]}]}
    attrs: {N: 2}
    outputs: {y: {value: [2, 3]}}
  unknown_indices:
    inputs: {indices: [[-1]], x: [[-1, 16]]}
    outputs: {y: [-1, 16]}
  negative_index:
    inputs: {indices: [{value: [-1]}], x: [[1, 16]]}
    fails: true
