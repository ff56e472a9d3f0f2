"""Defs in: C++ is evaluated into an `Op` without a compiler, and whatever cannot be evaluated is refused."""
