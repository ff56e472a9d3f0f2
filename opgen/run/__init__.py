"""`opgen test`. This is the only package that runs a spec's code, or imports NumPy."""
