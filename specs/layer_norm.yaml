op: LayerNorm
brief: Normalises a tensor to mean 0 and variance 1 over its last axes, then scales and shifts it.

signatures:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, doc: The values.}
  gamma: {dtype: T, param_type: optional, doc: "The scale, in the shape of the normalised axes. It is 1 if absent."}
  beta: {dtype: T, param_type: optional, doc: "The shift, in the shape of the normalised axes. It is 0 if absent."}
outputs:
  y: {dtype: T, doc: (x - mean) * rstd * gamma + beta.}
  mean: {dtype: float32, doc: "The mean, with extent 1 on the normalised axes."}
  rstd: {dtype: float32, doc: "1 / sqrt(variance + epsilon), in the shape of mean."}
attrs:
  begin_norm_axis: {type: int, default: -1, doc: The first axis to normalise. A negative axis counts from the end.}
  epsilon: {type: float, default: 1e-5, doc: A small number that keeps the divisor above zero.}

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  assert -rank(x) <= begin_norm_axis < rank(x), "begin_norm_axis is out of range"
  normalised = x[begin_norm_axis:]
  assert prod(normalised) > 0, "an empty axis has no mean"
  gamma: [*normalised]
  beta: [*normalised]
  y = x
  mean = rstd = x[:begin_norm_axis] + [1] * len(normalised)

reference: |
  if not -x.ndim <= begin_norm_axis < x.ndim:
      raise ValueError(f"a tensor of rank {x.ndim} has no axis {begin_norm_axis}")
  normalised = x.shape[begin_norm_axis:]
  gamma = np.ones(normalised) if gamma is None else gamma.astype(np.float64)
  beta = np.zeros(normalised) if beta is None else beta.astype(np.float64)
  if gamma.shape != normalised or beta.shape != normalised or 0 in normalised:
      raise ValueError(f"gamma and beta must have the shape {normalised}, and it must not be empty")

  x = x.astype(np.float64)
  axes = tuple(range(-len(normalised), 0))
  mean = x.mean(axes, keepdims=True)
  rstd = 1 / np.sqrt(x.var(axes, keepdims=True) + epsilon)
  return (x - mean) * rstd * gamma + beta, mean, rstd

torch: |
  gamma = None if gamma is None else gamma.double()
  beta = None if beta is None else beta.double()
  return torch.native_layer_norm(x.double(), x.shape[begin_norm_axis:], gamma, beta, epsilon)
tolerance: stat_rel_err

cases:
  tokens:
    inputs: {x: [2, 8, 64], gamma: [64], beta: [64]}
  without_beta:
    inputs: {x: {value: [[1, 5], [4, 2]]}, gamma: {value: [2, 3]}}
    attrs: {epsilon: 0.0}
    outputs: {y: {value: [[-2, 3], [2, -3]]}, mean: {value: [[3], [3]]}, rstd: {value: [[0.5], [1]]}}
  all_axes:
    inputs: {x: [4, 8]}
    attrs: {begin_norm_axis: -2}
  one_feature:
    inputs: {x: [4, 1]}
  unknown_batch:
    inputs: {x: [-1, 8, 64]}
    attrs: {begin_norm_axis: 1}
    outputs: {y: [-1, 8, 64], mean: [-1, 1, 1], rstd: [-1, 1, 1]}
  wrong_gamma:
    inputs: {x: [8, 64], gamma: [8]}
    fails: true
