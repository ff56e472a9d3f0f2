op: Gelu
brief:
  en: Multiplies each element by the probability that a standard normal variable is below it.
  zh: 高斯误差线性单元激活函数，将每个元素乘以标准正态分布在该点的累积概率。
formula: y = \frac{x}{2} \left(1 + \operatorname{erf}\frac{x}{\sqrt{2}}\right)

signatures:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, doc: {en: The values., zh: 输入张量。}}
outputs:
  y: {dtype: T, doc: {en: x * (1 + erf(x / sqrt(2))) / 2., zh: 计算结果，shape与x一致。}}
attrs:
  approximate:
    type: string
    default: none
    doc:
      en: "'none' uses erf, and 'tanh' uses a faster approximation."
      zh: 取none时使用erf计算，取tanh时使用更快的近似算法。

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
