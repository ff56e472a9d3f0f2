op: Gelu
brief: Multiplies each element by the probability that a standard normal variable is below it.

signatures:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, doc: The values.}
outputs:
  y: {dtype: T, doc: x * (1 + erf(x / sqrt(2))) / 2.}
attrs:
  approximate: {type: string, default: none, doc: "'none' uses erf, and 'tanh' uses a faster approximation."}

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  assert approximate in ["none", "tanh"]
  y = x

reference: |
  import math

  x = x.astype(np.float64)
  if approximate == "none":
      erf = np.vectorize(math.erf, otypes=[np.float64])  # NumPy has no erf
      return x * (1 + erf(x / np.sqrt(2))) / 2
  if approximate == "tanh":
      return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2
  raise ValueError(f"approximate must be 'none' or 'tanh', but is {approximate!r}")

torch: |
  return torch.nn.functional.gelu(x, approximate=approximate)
tolerance: stat_rel_err

cases:
  tanh:
    inputs: {x: {shape: [4, 64], range: [-3, 3]}}
    attrs: {approximate: tanh}
  by_hand:
    inputs: {x: {value: [-1, 0, 1]}}
    outputs: {y: {value: [-0.15865525, 0, 0.84134475]}}
  unknown_rows:
    inputs: {x: [-1, 64]}
    outputs: {y: [-1, 64]}
  wrong_mode:
    inputs: {x: [4]}
    attrs: {approximate: sigmoid}
    fails: true
