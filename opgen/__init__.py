"""Generate and check the files of CANN operators from YAML specs.

The names in `__all__` are the whole public API. They are imported on first use, so that a command loads only what it
needs.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opgen.api import ShapeError, Spec, infer_shapes, lint, load, render
    from opgen.base.findings import Finding, Location, OpgenError

__version__ = "0.2.0"
__all__ = ["Finding", "Location", "OpgenError", "ShapeError", "Spec", "infer_shapes", "lint", "load", "render"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'opgen' has no attribute {name!r}")
        from opgen import api
        from opgen.base import findings

        return getattr(findings, name, None) or getattr(api, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
