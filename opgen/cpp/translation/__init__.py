"""From a hand-written InferShape to the text of a shape rule."""
