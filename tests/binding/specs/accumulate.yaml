# Writes to an input, and also returns a new tensor.
op: Accumulate
signatures: {T: [float16, float32]}
inputs: {total: T, x: T}
outputs: {total: T, before: T}
aicore: [{socs: [ascend910b]}]
shapes: |
  x: [rows, width]
  total: [rows, width]
  before = x
