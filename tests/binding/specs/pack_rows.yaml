# An optional list of values, an optional output, and a size that depends on a dtype.
op: PackRows
signatures: {T: [int8, int32]}
inputs:
  x: T
  lengths: {dtype: int64, param_type: optional, value_depend: optional}
outputs:
  y: int32
  offsets: {dtype: int64, param_type: optional}
aicore: [{socs: [ascend910b]}]
shapes: |
  x: [rows, width]
  lengths: [_]
  kept = rows if lengths is None else sum(values(lengths))
  assert 0 <= kept <= rows, "the lengths must fit in x"
  y = [kept, (width + 3) // 4 if dtype(x) == "int8" else width]
  offsets = [min(rows, 1000) + 1]
