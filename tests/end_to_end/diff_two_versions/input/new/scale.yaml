op: Scale
signatures:
  T: [float32, bfloat16]
inputs:
  x: T
outputs:
  y: T
attrs:
  factor: {type: float, default: 2.0}
aicore:
  - socs: [ascend910b, ascend950]
