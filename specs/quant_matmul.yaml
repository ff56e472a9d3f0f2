op: QuantMatmul
brief: Multiplies quantised activations by quantised weights, and scales the result back to floating point.

signatures:
  Quantised, Bias: [[int8, int32]]
  Y: [float16, bfloat16]
  Layout: [ND, FRACTAL_NZ]
inputs:
  x: {dtype: Quantised, doc: "The activations, with shape [..., M, K]."}
  weight: {dtype: Quantised, format: Layout, doc: "The weights, with shape [K, N]."}
  scale: {dtype: float32, doc: "One factor for each column, with shape [N], or one for all, with shape [1]."}
  bias: {dtype: Bias, param_type: optional, doc: "Added before scaling, with shape [N]."}
outputs:
  y: {dtype: Y, doc: "(x @ weight + bias) * scale, with shape [..., M, N]."}
attrs:
  y_dtype: {type: dtype, default: float16, binds: Y, doc: The dtype of y.}

aicore:
  - socs: [ascend910b]
  - socs: [ascend310p]
    signatures: {Y: [float16]}
  - socs: [ascend950]
    signatures:
      Quantised, Bias:
        - [int8,          int32]
        - [float8_e4m3fn, float32]

shapes: |
  x: [*batch, M, K]
  weight: [K, N]
  bias: [N]
  assert scale == [N] or scale == [1], "scale must have shape [N] or [1]"
  y = [*batch, M, N]

reference: |
  if x.ndim < 2 or weight.ndim != 2:
      raise ValueError(f"x must have rank 2 or more and weight rank 2, but they have {x.ndim} and {weight.ndim}")
  columns = weight.shape[1:]
  if scale.shape not in (columns, (1,)) or (bias is not None and bias.shape != columns):
      raise ValueError(f"scale must have shape {columns} or (1,), and bias must have shape {columns}")

  total = x.astype(np.float64) @ weight.astype(np.float64)  # float64 holds sums of int8 products exactly
  if bias is not None:
      total += bias
  return total * scale

torch: |
  total = torch.nn.functional.linear(x.double(), weight.double().T, None if bias is None else bias.double())
  return total * scale.double()
tolerance: stat_rel_err

cases:
  per_column:
    inputs: {x: [2, 16, 64], weight: [64, 32], scale: {shape: [32], range: [0.001, 0.01]}, bias: [32]}
    outputs: {y: [2, 16, 32]}
  by_hand:
    inputs:
      x: {value: [[1, 2]]}
      weight: {value: [[3, -4], [5, 6]]}
      scale: {value: [0.5, 2]}
      bias: {value: [1, -2]}
    outputs: {y: {value: [[7, 12]]}}
  sum_exceeds_int8:
    inputs: {x: {value: [[-128, -128]], dtype: int8}, weight: {value: [[-128], [-128]]}, scale: {value: [0.25]}}
    outputs: {y: {value: [[8192]]}}
  weight_in_blocks:
    inputs:
      x: [4, 40]
      weight: {origin_shape: [40, 72], format: FRACTAL_NZ}
      scale: {shape: [72], range: [0.001, 0.01]}
    outputs: {y: [4, 72]}
  unknown_rows:
    inputs: {x: [-1, 64], weight: [64, 32], scale: [1]}
    outputs: {y: [-1, 32]}
  inner_extents_differ:
    inputs: {x: [4, 8], weight: [16, 2], scale: [2]}
    fails: true
