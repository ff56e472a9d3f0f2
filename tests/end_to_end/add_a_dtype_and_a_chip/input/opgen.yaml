specs: ["*/*/op_host/*.yaml"]
files:
  def: "{spec_dir}/{name}_def.cpp"
  proto: "{spec_dir}/../op_graph/{name}_proto.h"
  reference: "{spec_dir}/../tests/assets/golden.py"
  cases: "{spec_dir}/../tests/st/ttk_kernel_{name}_st.csv"
  readme: "{spec_dir}/../README.md"
