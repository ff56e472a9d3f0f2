version: 1
specs: ["specs/**/*.yaml"]
files:
  def: generated/op_host/{name}_def.cpp
  reference: generated/reference/{name}_ref.py
  proto: generated/op_graph/{name}_proto.h
  docs: generated/docs/{name}.md
