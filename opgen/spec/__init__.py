"""From the text of a spec to the model."""
