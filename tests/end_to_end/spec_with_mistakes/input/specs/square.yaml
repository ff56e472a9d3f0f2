op: Square
inputs:
  x: float16
outputs:
  y: float16
aicore:
  - socs: [ascend910b]
reference: |
  return x * xx
