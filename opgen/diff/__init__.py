"""What changed in meaning between two sets of ops, and what of it breaks callers."""
