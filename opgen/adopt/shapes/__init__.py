"""`opgen import --shapes`: from a hand-written InferShape to a rule in the op's spec."""
