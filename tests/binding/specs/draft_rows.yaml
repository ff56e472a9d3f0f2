# The size of its output is an argument that the def lacks, so it has no shape rule.
op: DraftRows
signatures: {T: [float16, float32]}
inputs: {x: T}
outputs: {y: T}
aicore: [{socs: [ascend910b]}]
binding:
  schema: "draft_rows(Tensor x, SymInt rows) -> Tensor"
  pass: {y: "[rows, x[1]]"}
