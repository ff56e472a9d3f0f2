# Writes to a list of tensors, and has defaults that a schema cannot state.
op: ClipEach
signatures: {T: [float16, float32]}
inputs:
  parts: {dtype: T, param_type: dynamic}
  weights: {dtype: float32, scalar_list: true}
  floor: {dtype: T, scalar: true, param_type: optional}
outputs:
  parts: {dtype: T, param_type: dynamic}
attrs:
  ceiling: {type: float, default: .inf}
  unit: {type: string, default: 米}
aicore: [{socs: [ascend910b]}]
shapes: |
  parts: [_]
