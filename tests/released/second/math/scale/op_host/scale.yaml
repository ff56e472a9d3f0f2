op: Scale
brief: {en: Multiplies x by alpha., zh: 将x的每个元素乘以alpha。}
formula: y = \alpha x
signatures: {T: floats}
inputs:
  x: {dtype: T, doc: {en: The input., zh: 输入张量。}}
outputs:
  y: {dtype: T, doc: {en: The result., zh: 计算结果。}}
attrs:
  alpha: {type: float, default: 1.0, doc: {en: The factor., zh: 缩放系数。}}
aicore:
  - socs: [ascend950]
  - socs: [ascend310p]
    signatures: {T: [float16, float32]}
also_on: [ascend910b]
shapes: y = x
reference: return x.astype(np.float64) * alpha
torch: return x.double() * alpha
tolerance: stat_rel_err
cases:
  doubled:
    inputs: {x: {value: [1, -3]}}
    attrs: {alpha: 2.0}
    outputs: {y: {value: [2, -6]}}
