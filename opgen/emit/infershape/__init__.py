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

_MOST_EXTENTS_ON_STACK = 20_000  # in all of a rule's lists of shapes, at 16 bytes each


def emit(definition: Definition, banner: Banner) -> str:
    rule = definition.shapes
    assert rule is not None  # the back end applies only to a spec with a rule
    op = definition.op.type

    bodies: dict[Inference, Lines] = {}
    if Inference.SHAPE in definition.infer:
        bodies[Inference.SHAPE] = infer_shape_body(rule)
    if sources := dtype_sources(definition):
        bodies[Inference.DTYPE] = infer_dtype_body(rule.interface, sources)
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
        inline_extents=_inline_extents(rule),
        rule=wrapped(line_comment(rule.text.strip())),
        functions=[_function(kind, op, body) for kind, body in bodies.items()],
        registration=wrapped(registration),
    )


def _inline_extents(rule: Rule) -> int | None:
    """The room in each list of shapes, if the rule builds so many that the header's default would fill the stack."""
    builders = tree.ListOf | tree.Repeat | tree.Slice | tree.Comprehension | tree.Choice | tree.ReadAttribute
    lists = sum(isinstance(node, builders) and node.type is Type.SHAPES for node in rule.nodes)
    share = _MOST_EXTENTS_ON_STACK // max(lists, 1)
    return max(limits.RANK, share) if share < limits.RANK**2 else None


def _function(kind: Inference, op: str, body: Lines) -> str:
    heading = f"static ge::graphStatus {kind}For{op}(gert::{kind}Context *context)"
    return wrapped(
        [heading, "{", *indented(["OPGEN_CHECK_CONTEXT(context);", *body, "return ge::GRAPH_SUCCESS;"]), "}"]
    )
