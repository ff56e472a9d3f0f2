op: DynamicStitch
header: |
  Follows the definition of DynamicStitch by Huawei Technologies Co., Ltd., which is published
  under the CANN Open Software License Agreement Version 2.0.
brief: Merges the rows of several tensors into one, each row at the place that its index names.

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
    doc: Row numbers, none negative. Where one repeats, the last wins, by place in the list and then row-major.
  x:
    param_type: dynamic
    dtype: xDType
    doc: The rows. Each tensor has the shape of its indices, followed by a tail that all share.
outputs:
  y:
    dtype: xDType
    doc: >
      Its shape is the largest index plus 1, then the tail. A row that no index names is unspecified on the device
      and zero in the reference kernel.
attrs:
  N: {type: int, default: 1, doc: "The length of both lists. Above 64, the op leaves AI Core."}

aicore:
  - socs: [ascend950]
    config: {dynamic_format: false, precision_reduce: null, opFile.value: dynamic_stitch_apt}
constants: {AICORE_CHECK_LIST_CNT: 64}
check_support:
  N: {min: 1, max: AICORE_CHECK_LIST_CNT}
cpp: {tables: anonymous}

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

  # NumPy does not promise which of two writes to one row wins, so each row is written once.
  targets, last = np.unique(targets[::-1], return_index=True)
  y = np.zeros((int(targets.max(initial=-1)) + 1, *tail), rows.dtype)
  y[targets] = rows[::-1][last]
  return y
