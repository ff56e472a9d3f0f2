"""State a CANN operator once in YAML, and get every file that repeats it."""

from opgen.api import Spec, lint, load, render
from opgen.findings import Finding, Location, OpgenError

__version__ = "0.1.0"
__all__ = ["Finding", "Location", "OpgenError", "Spec", "lint", "load", "render"]
