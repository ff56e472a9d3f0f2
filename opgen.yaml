version: 1
specs: ["specs/**/*.yaml"]
exclude: ["tests/**"]  # test cases hold outputs of their own
binding:
  namespace: opgen_ops
files:
  def: generated/op_host/{name}_def.cpp
  reference: generated/reference/{name}_ref.py
  proto: generated/op_graph/{name}_proto.h
  infershape: generated/op_host/{name}_infershape.cpp
  shape_helpers: generated/op_host/opgen_shapes.h
  cases: generated/cases/ttk_kernel_{name}_st.csv
  unit_test: generated/tests/test_{name}_infershape.cpp
  docs: generated/docs/{name}.md
  binding: generated/torch/{name}_torch.cpp
  binding_helpers: generated/torch/opgen_torch.h
