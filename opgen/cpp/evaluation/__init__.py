"""An evaluator for the subset of C++ that defs use."""
