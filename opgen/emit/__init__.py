"""Pure functions from a definition to the text of its files, and the table of back ends."""

from collections.abc import Mapping
from enum import Enum
from importlib import import_module

from opgen.base.comments import CommentStyle
from opgen.emit.backend import Backend, Emitter, RegionEmitter

# A back end's module is imported when it first runs. Importing them all would take longer than checking a spec.


def _emit_of(module: str) -> Emitter:
    return lambda definition, banner: import_module(f"{__name__}.{module}").emit(definition, banner)


def _emit_regions_of(module: str) -> RegionEmitter:
    return lambda definition, text: import_module(f"{__name__}.{module}").emit_regions(definition, text)


class Kind(Enum):
    """The built-in kinds of output. The schemas and the plan follow from this table."""

    DEF = Backend(
        summary="the C++ that registers the op",
        default_path="generated/op_host/{name}_def.cpp",
        on_by_default=True,
        comments=CommentStyle.CPP,
        emit=_emit_of("op_def"),
        regions=_emit_regions_of("op_def"),
    )
    REFERENCE = Backend(
        summary="the NumPy reference function",
        default_path="generated/reference/{name}_ref.py",
        on_by_default=True,
        applies=lambda definition: definition.testing.reference is not None,
        comments=CommentStyle.HASH,
        emit=_emit_of("reference"),
    )
    PROTO = Backend(
        summary="the graph prototype",
        default_path="generated/op_graph/{name}_proto.h",
        comments=CommentStyle.CPP,
        emit=_emit_of("proto"),
    )
    INFERSHAPE = Backend(
        summary="the shape and dtype inference",
        default_path="generated/op_host/{name}_infershape.cpp",
        on_by_default=True,
        applies=lambda definition: definition.shapes is not None,
        comments=CommentStyle.CPP,
        emit=_emit_of("infershape"),
    )
    CASES = Backend(
        summary="the cases for CANN's test kit",
        default_path="generated/cases/ttk_kernel_{name}_st.csv",
        on_by_default=True,
        applies=lambda definition: bool(definition.testing.cases),
        comments=CommentStyle.CSV,
        emit=_emit_of("cases"),
    )
    DOCS = Backend(
        summary="the Markdown page",
        default_path="generated/docs/{name}.md",
        comments=CommentStyle.MARKUP,
        emit=_emit_of("docs"),
    )
    README = Backend(
        summary="the tables of the Chinese README",
        default_path="generated/readme/{name}.md",
        comments=CommentStyle.MARKUP,
        emit=_emit_of("readme"),
        regions=_emit_regions_of("readme"),
        starts_once=True,
    )

    @property
    def key(self) -> str:
        """The kind's name in `files` and `skip`."""
        return self.name.lower()


BACKENDS: Mapping[str, Backend] = {kind.key: kind.value for kind in Kind}
