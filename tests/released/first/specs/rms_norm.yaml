op: RmsNorm
brief: Divides a tensor by its root mean square over the last axes, and scales it.

signatures:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, doc: The values.}
  gamma: {dtype: T, doc: The scale. Its shape is that of the last axes of x.}
outputs:
  y: {dtype: T, doc: x * rstd * gamma.}
  rstd: {dtype: float32, doc: "1 / sqrt(mean(x^2) + epsilon), with extent 1 on the axes of gamma."}
attrs:
  epsilon: {type: float, default: 1e-6, doc: What keeps the divisor above zero.}

aicore:
  - socs: [ascend910b, ascend950]
  - socs: [ascend310p]
    signatures: {T: [float16, float32]}

reference: |
  first = x.ndim - gamma.ndim
  if first < 0 or x.shape[first:] != gamma.shape:
      raise ValueError(f"the shape of gamma, {gamma.shape}, must end that of x, {x.shape}")
  x = x.astype(np.float64)
  mean_square = np.square(x).sum(tuple(range(first, x.ndim)), keepdims=True) / gamma.size
  rstd = 1 / np.sqrt(mean_square + epsilon)
  return x * rstd * gamma.astype(np.float64), rstd
