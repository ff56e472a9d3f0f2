# A size as an attribute, a second version of the aclnn function, a scalar, and a list of bools.
op: TileRows
signatures: {T: [float16, float32]}
inputs:
  x: T
  fill: {dtype: T, scalar: true}
outputs: {y: T}
attrs:
  copies: {type: int}
  flips: {type: list_bool, default: [false, true]}
  label: {type: string, default: 'say "hi"', version: 1}
aicore: [{socs: [ascend910b]}]
shapes: |
  x: [rows, width]
  assert copies >= 0, "copies must not be negative"
  y = [copies * rows, width]
