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
  epsilon: {type: float, default: 1e-6, doc: A small number that keeps the divisor above zero.}

aicore:
  - socs: [ascend910b, ascend950]
  - socs: [ascend310p]
    signatures: {T: [float16, float32]}

shapes: |
  x: [*batch, *gamma]
  y = x
  rstd = batch + [1] * rank(gamma)

reference: |
  first = x.ndim - gamma.ndim
  if first < 0 or x.shape[first:] != gamma.shape:
      raise ValueError(f"the shape of gamma, {gamma.shape}, must end that of x, {x.shape}")
  x = x.astype(np.float64)
  mean_square = np.square(x).sum(tuple(range(first, x.ndim)), keepdims=True) / gamma.size
  rstd = 1 / np.sqrt(mean_square + epsilon)
  return x * rstd * gamma.astype(np.float64), rstd

torch: |
  x = x.float()
  axes = tuple(range(x.ndim - gamma.ndim, x.ndim))
  mean_square = x.square().mean(axes, keepdim=True) if axes else x.square()  # in PyTorch, empty axes mean all axes
  rstd = torch.rsqrt(mean_square + epsilon)
  return (x * rstd * gamma).to(gamma.dtype), rstd
tolerance: stat_rel_err

cases:
  tokens:
    inputs: {x: [2, 8, 64], gamma: [64]}
  by_hand:
    inputs: {x: {value: [[1, 7], [2, -2]]}, gamma: {value: [5, 10]}}
    attrs: {epsilon: 0.0}
    outputs: {y: {value: [[1, 14], [5, -10]]}, rstd: {value: [[0.2], [0.5]]}}
  unknown_batch:
    inputs: {x: [-1, 8, 64], gamma: [64]}
    outputs: {y: [-1, 8, 64], rstd: [-1, 8, 1]}
  wrong_gamma:
    inputs: {x: [8, 64], gamma: [8]}
    fails: true
