"""The rows that CANN's test kit gets for an op's cases, and what cannot be a row."""
