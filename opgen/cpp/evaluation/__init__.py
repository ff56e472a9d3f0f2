"""An evaluator for the subset of C++ that defs use.

`declarations.declare` records a file's names in an `Interpreter`, and `conversion.construct` then runs an op's
constructor. C++ is recursive: a type can hold an expression, which can call a function, which declares types. So the
modules that take the interpreter import each other, always as whole modules.
"""
