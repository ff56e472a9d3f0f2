"""The op's shape and dtype inference, as a C++ file that includes the shared header."""

from opgen.base import limits
from opgen.emit.banner import Banner
from opgen.emit.cpp_text import comment, line_comment
from opgen.emit.infershape import header
from opgen.emit.infershape.code import Lines, indented, wrapped
from opgen.emit.infershape.dtypes import infer_dtype_body
from opgen.emit.infershape.statements import infer_shape_body
from opgen.emit.layout import render
from opgen.model.definition import Definition
from opgen.model.dtype_inference import dtype_sources
from opgen.model.terms import Inference
from opgen.shapes import tree
from opgen.shapes.interface import Type
from opgen.shapes.tree import Rule

_MOST_BYTES_ON_STACK = 320_000  # in all of a rule's lists of shapes
_BYTES_OF_EXTENT, _BYTES_OF_EXTENT_WITH_BOUNDS = 16, 48
_CHECK_CONTEXT = "OPGEN_CHECK_CONTEXT(context);"
_SUCCEED = "return ge::GRAPH_SUCCESS;"


def emit(definition: Definition, banner: Banner) -> str:
    rule = definition.shapes
    assert rule is not None  # the back end applies only to a spec with a rule
    op = definition.op.type
    has_ranges = Inference.SHAPE_RANGE in definition.infer

    shared: list[str] = []
    bodies: dict[Inference, Lines] = {}
    if has_ranges:
        shared = [_function(f"RuleOf{op}", "Context", [*infer_shape_body(rule), _SUCCEED])]
        kinds = sorted(definition.infer - {Inference.DTYPE})
        bodies = {kind: [_CHECK_CONTEXT, f"return Apply(RuleOf{op}, context);"] for kind in kinds}
    elif Inference.SHAPE in definition.infer:
        bodies[Inference.SHAPE] = [_CHECK_CONTEXT, *infer_shape_body(rule), _SUCCEED]
    if sources := dtype_sources(definition):
        bodies[Inference.DTYPE] = [_CHECK_CONTEXT, *infer_dtype_body(rule.interface, sources), _SUCCEED]
    registered = [_function(f"{kind}For{op}", f"gert::{kind}Context", body) for kind, body in bodies.items()]

    registration = [f"IMPL_OP_INFERSHAPE({op})", *(f"    .{kind}({kind}For{op})" for kind in bodies)]
    if rule.value_inputs and bodies.keys() - {Inference.DTYPE}:
        indices = ", ".join(str(each.index) for each in rule.value_inputs)
        registration.append(f"    .InputsDataDependency({{{indices}}})")

    return render(
        "infershape.cpp.j2",
        banner=banner,
        header=comment(banner.header),
        about=comment(f"\\file {banner.file_name}\n\\brief The shape and dtype inference of {op}."),
        version=header.VERSION,
        namespace=f"opgen_{'ranges' if has_ranges else 'shapes'}_v{header.VERSION}",
        settings=_settings(rule, has_ranges=has_ranges),
        rule=wrapped(line_comment(rule.text.strip())),
        functions=[*shared, *registered],
        registration=wrapped(registration),
    )


def _settings(rule: Rule, *, has_ranges: bool) -> dict[str, str]:
    """The macros that the header is included with, and what follows each in its definition."""
    settings = {"OPGEN_RANGES": "// an unknown number keeps its bounds"} if has_ranges else {}
    builders = tree.ListOf | tree.Repeat | tree.Slice | tree.Comprehension | tree.Choice | tree.ReadAttribute
    lists = sum(isinstance(node, builders) and node.type is Type.SHAPES for node in rule.nodes)
    extents = _MOST_BYTES_ON_STACK // (_BYTES_OF_EXTENT_WITH_BOUNDS if has_ranges else _BYTES_OF_EXTENT)
    share = extents // max(lists, 1)
    if share < limits.RANK**2:  # the header's default
        reason = "so that the rule's many lists of shapes fit on the stack"
        settings["OPGEN_INLINE_EXTENTS"] = f"{max(limits.RANK, share)} // {reason}"
    return settings


def _function(name: str, context: str, body: Lines) -> str:
    return wrapped([f"static ge::graphStatus {name}({context} *context)", "{", *indented(body), "}"])
