op: Scale
signatures:
  T: [float16, flaot32]
inputs:
  x: {dtype: T, param_typ: optional}
outputs:
  y: T
attrs:
  factor: {type: float, default: two}
aicore:
  - socs: [ascend910b]
