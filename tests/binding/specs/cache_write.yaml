# A team's own schema, which hides, renames and computes arguments.
op: CacheWrite
signatures: {T: [float16, float32]}
inputs:
  rows: T
  slots: int32
  cache: T
  scale: {dtype: float32, param_type: optional}
outputs: {cache: T, scratch: T, hits: int32, written: T}
attrs:
  row_stride: {type: int}
  mode: {type: int, default: 0}
  gain: {type: float, default: 1.0}
aicore: [{socs: [ascend910b]}]
shapes: |
  rows: [count, width]
  slots: [count]
  cache: [capacity, width]
  scratch = [width]
  hits = [capacity]
  written = rows
binding:
  name: write_rows
  schema: "write_rows(Tensor(a!) cache, Tensor x, Tensor slots, str layout='BSND', float gain=1.0) -> (Tensor, Tensor)"
  pass: {rows: x, scale: None, row_stride: "stride(cache, 0)", mode: "0 if layout == 'BSND' else 1"}
  returns: [written, hits]
  zeros: [hits]
