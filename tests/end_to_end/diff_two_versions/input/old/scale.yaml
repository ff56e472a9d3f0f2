op: Scale
signatures:
  T: [float16, float32]
inputs:
  x: T
outputs:
  y: T
attrs:
  factor: {type: float, default: 1.0}
aicore:
  - socs: [ascend910b]
