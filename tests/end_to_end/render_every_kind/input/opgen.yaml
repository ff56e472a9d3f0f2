version: 1
header: Part of an example project.
files:
  def: op_host/{name}_def.cpp
  proto: op_graph/{name}_proto.h
  reference: tests/{name}_golden.py
  docs: docs/{name}.md
