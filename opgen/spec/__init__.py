"""YAML in and out: text to document to `Op`, and back."""
