op: Shift
inputs:
  x: [float16, float32
outputs:
  y: float16
