"""YAML that remembers where each value is, and its validation against a JSON Schema."""
