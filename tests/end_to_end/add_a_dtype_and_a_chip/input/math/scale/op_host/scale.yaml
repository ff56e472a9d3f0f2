op: Scale
brief: {en: Multiplies x by alpha., zh: 将x的每个元素乘以alpha。}
formula: y = \alpha x
signatures:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, doc: {en: The values., zh: 输入张量。}}
outputs:
  y: {dtype: T, doc: {en: The scaled values., zh: 计算结果。}}
attrs:
  alpha: {type: float, default: 1.0, doc: {en: The factor., zh: 缩放系数。}}
aicore:
  - socs: [ascend910b, ascend950]
shapes: y = x
reference: return x * alpha
cases:
  rows: {inputs: {x: [2, 3]}}
