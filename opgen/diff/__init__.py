"""What changed in meaning between two sets of ops, and which changes break callers."""
