op: Add
brief: Adds two tensors element by element, with broadcasting.

# Each row is one signature, and a list in a cell gives one row for each entry. The result has the wider dtype.
signatures:
  X1, X2, Y:
    - [float16,                      float16,             float16]
    - [bfloat16,                     bfloat16,            bfloat16]
    - [[float16, bfloat16, float32], float32,             float32]
    - [float32,                      [float16, bfloat16], float32]
    - [int32,                        int32,               int32]
inputs:
  x1: {dtype: X1, doc: The first term.}
  x2: {dtype: X2, doc: The second term.}
outputs:
  y: {dtype: Y, doc: The sum. It is float32 if either input is.}

aicore:
  - socs: [ascend910b, ascend950]

shapes: y = broadcast(x1, x2)

reference: |
  # NumPy 1 and PyTorch let a tensor of rank 0 take the other's dtype, so both bodies promote first.
  dtype = np.promote_types(x1.dtype, x2.dtype)
  return x1.astype(dtype) + x2.astype(dtype)

torch: |
  dtype = torch.promote_types(x1.dtype, x2.dtype)
  return x1.to(dtype) + x2.to(dtype)
tolerance: exact

cases:
  bias:
    inputs: {x1: [2, 8, 64], x2: [64]}
  by_hand:
    inputs: {x1: {value: [[10], [20]]}, x2: {value: [1, 2]}}
    outputs: {y: {value: [[11, 12], [21, 22]]}}
  promoted:  # float16 cannot hold 2049
    inputs: {x1: {value: [2048], dtype: float16}, x2: {value: 1, dtype: float32}}
    outputs: {y: {value: [2049], dtype: float32}}
  unknown_extents:
    inputs: {x1: [-1, -1], x2: [64]}
    outputs: {y: [-1, 64]}
  no_broadcast:
    inputs: {x1: [2, 3], x2: [2]}
    fails: true
