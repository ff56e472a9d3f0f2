"""`opgen test --cpp`: compile an op's inference with the user's compiler, run it, and check its answers."""
