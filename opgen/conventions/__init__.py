"""How an op is called from a language: each module maps the model to typed arguments, which others judge and print."""
