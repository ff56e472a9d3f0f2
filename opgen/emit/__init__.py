"""The kinds of output, and pure functions from a definition to their text.

A back end is imported when it first runs. Importing them all would take longer than checking a spec.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from typing_extensions import assert_never

from opgen.base.comments import CommentStyle
from opgen.emit.banner import Banner
from opgen.model.definition import Definition
from opgen.model.terms import Term


class Kind(Term):
    """A built-in kind of output, by its name in `files` and `skip`. A team's own kinds are plain names."""

    DEF = "def"
    REFERENCE = "reference"
    PROTO = "proto"
    INFERSHAPE = "infershape"
    SHAPE_HELPERS = "shape_helpers"
    CASES = "cases"
    UNIT_TEST = "unit_test"
    DOCS = "docs"
    README = "readme"
    BINDING = "binding"
    BINDING_HELPERS = "binding_helpers"


RegionKind = Literal[Kind.DEF, Kind.README]  # these can be part of a hand-written file
REGION_KINDS: tuple[RegionKind, ...] = (Kind.DEF, Kind.README)


@dataclass(frozen=True, kw_only=True)
class Backend:
    """What the schemas and the plan need to know about one kind of output."""

    summary: str
    default_path: str
    comments: CommentStyle
    applies: Callable[[Definition], bool] = lambda _: True
    on_by_default: bool = False  # whether a project without `files` gets it
    # If set, opgen only starts a missing file, with region markers in it. After that, the file is hand-written.
    starts_once: bool = False
    # If set, this is a shared output: it has the same text for every spec, and the files of that kind include it.
    included_by: Kind | None = None
    template: str = ""  # for a team's own kind, relative to the project's root


BACKENDS: Mapping[Kind, Backend] = {
    Kind.DEF: Backend(
        summary="the C++ that registers the op",
        default_path="generated/op_host/{name}_def.cpp",
        on_by_default=True,
        comments=CommentStyle.CPP,
    ),
    Kind.REFERENCE: Backend(
        summary="the NumPy reference function",
        default_path="generated/reference/{name}_ref.py",
        on_by_default=True,
        applies=lambda definition: definition.testing.reference is not None,
        comments=CommentStyle.HASH,
    ),
    Kind.PROTO: Backend(
        summary="the graph prototype",
        default_path="generated/op_graph/{name}_proto.h",
        comments=CommentStyle.CPP,
    ),
    Kind.INFERSHAPE: Backend(
        summary="the shape and dtype inference",
        default_path="generated/op_host/{name}_infershape.cpp",
        on_by_default=True,
        applies=lambda definition: definition.shapes is not None,
        comments=CommentStyle.CPP,
    ),
    Kind.SHAPE_HELPERS: Backend(
        summary="the header that all generated inference shares",
        default_path="generated/op_host/opgen_shapes.h",
        comments=CommentStyle.CPP,
        included_by=Kind.INFERSHAPE,
    ),
    Kind.CASES: Backend(
        summary="the cases for CANN's test kit",
        default_path="generated/cases/ttk_kernel_{name}_st.csv",
        on_by_default=True,
        applies=lambda definition: bool(definition.testing.cases),
        comments=CommentStyle.CSV,
    ),
    Kind.UNIT_TEST: Backend(
        summary="the gtest of InferShape, from the cases",
        default_path="generated/tests/test_{name}_infershape.cpp",
        applies=lambda definition: bool(definition.testing.cases),
        comments=CommentStyle.CPP,
    ),
    Kind.DOCS: Backend(
        summary="the Markdown page",
        default_path="generated/docs/{name}.md",
        comments=CommentStyle.MARKUP,
    ),
    Kind.README: Backend(
        summary="the tables of the Chinese README",
        default_path="generated/readme/{name}.md",
        comments=CommentStyle.MARKUP,
        starts_once=True,
    ),
    Kind.BINDING: Backend(
        summary="the PyTorch binding",
        default_path="generated/torch/{name}_torch.cpp",
        applies=lambda definition: definition.shapes is not None or definition.binding is not None,
        comments=CommentStyle.CPP,
    ),
    Kind.BINDING_HELPERS: Backend(
        summary="the header that all PyTorch bindings share",
        default_path="generated/torch/opgen_torch.h",
        comments=CommentStyle.CPP,
        included_by=Kind.BINDING,
    ),
}
SHARED_KINDS = {kind: backend.included_by for kind, backend in BACKENDS.items() if backend.included_by}


def emit_file(kind: Kind, definition: Definition, banner: Banner) -> str:
    match kind:
        case Kind.DEF:
            from opgen.emit import op_def

            return op_def.emit(definition, banner)
        case Kind.REFERENCE:
            from opgen.emit import reference

            return reference.emit(definition, banner)
        case Kind.PROTO:
            from opgen.emit import proto

            return proto.emit(definition, banner)
        case Kind.INFERSHAPE:
            from opgen.emit import infershape

            return infershape.emit(definition, banner)
        case Kind.SHAPE_HELPERS:
            from opgen.emit.infershape import header

            return header.emit(banner)
        case Kind.CASES:
            from opgen.emit import cases

            return cases.emit(definition, banner)
        case Kind.UNIT_TEST:
            from opgen.emit import unit_test

            return unit_test.emit(definition, banner)
        case Kind.DOCS:
            from opgen.emit import docs

            return docs.emit(definition, banner)
        case Kind.README:
            from opgen.emit import readme

            return readme.emit(definition, banner)
        case Kind.BINDING:
            from opgen.emit import binding

            assert banner.binding is not None  # an op that cannot be bound does not have this output
            return binding.emit(banner.binding, banner)
        case Kind.BINDING_HELPERS:
            from opgen.emit.binding import header as binding_header

            return binding_header.emit(banner)
        case _:
            assert_never(kind)


def emit_regions(kind: RegionKind, definition: Definition, hand_written: str) -> Mapping[str, str]:
    """The text of each region, by name, for a hand-written file."""
    match kind:
        case Kind.DEF:
            from opgen.emit import op_def

            return op_def.emit_regions(definition)
        case Kind.README:
            from opgen.emit import readme

            return readme.emit_regions(definition, hand_written)
        case _:
            assert_never(kind)
