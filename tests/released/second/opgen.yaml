version: 1
specs: ["*/*/op_host/*.yaml"]
files:
  def: "{spec_dir}/{name}_def.cpp"
  infershape: "{spec_dir}/{name}_infershape.cpp"
  proto: "{spec_dir}/../op_graph/{name}_proto.h"
  reference: "{spec_dir}/../tests/assets/golden.py"
  cases: "{spec_dir}/../tests/st/ttk_kernel_{name}_st.csv"
  readme: "{spec_dir}/../README.md"
  docs: "{spec_dir}/../docs/{name}.md"
  chips: {path: "{spec_dir}/chips.cmake", template: tools/chips.cmake.j2}
header: |
  Copyright (c) 2026 The opgen authors.
sets:
  floats: [float16, float32, bfloat16]
extra_socs: [ascend999]
lint:
  ignore: [unused-config]
