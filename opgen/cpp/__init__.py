"""Read defs: evaluate C++ into an `Op` without a compiler, and refuse whatever cannot be evaluated."""
