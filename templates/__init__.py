"""The Jinja templates, installed as `opgen.templates`."""
