op: Twice

signatures:
  T: [float16, float32]
defaults: {format: null}
inputs:
  x: T
outputs:
  y: T

aicore:
  - socs: [ascend999]

cpp:
  callbacks: {tiling: optiling::Tiling}
files: {def: twice.cpp}
skip: [proto, readme, docs, chips]
