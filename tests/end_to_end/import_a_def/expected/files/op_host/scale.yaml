op: Scale

signatures:
  T: [float16, float32]
defaults: {unknown_shape_format: null}
inputs:
  x: T
outputs:
  y: T
attrs:
  factor: {type: float, default: 2.0}

aicore:
  - socs: [ascend910b, ascend950]
