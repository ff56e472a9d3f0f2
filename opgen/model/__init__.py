"""An op in CANN's terms. Nothing here knows about YAML, C++ text or templates."""
