op: Halve

defaults: {format: null}
inputs:
  x: float32
outputs:
  y: float32

aicore:
  - socs: [ascend910b]

cpp:
  callbacks: {tiling: optiling::Tiling}
files: {def: halve.cpp}
skip: [proto, readme, docs, chips]
