version: 1
specs: ["op_host/*.yaml"]
files:
  def: "{spec_dir}/{name}_def.cpp"
