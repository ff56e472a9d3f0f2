"""The shape rule language: its typed syntax tree, the checker that builds it, and its evaluator."""
