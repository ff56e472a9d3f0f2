"""A project: its file, its specs and defs, the plan of its outputs, and who owns each file."""
