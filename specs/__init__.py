"""The library of specs, installed as `opgen.specs`."""
