"""The op's shape and dtype inference, as one C++ file that stands alone."""

from opgen.base import limits
from opgen.emit.banner import Banner
from opgen.emit.cpp_text import comment, line_comment
from opgen.emit.infershape import boilerplate
from opgen.emit.infershape.code import Lines, indented, string, wrapped
from opgen.emit.infershape.dtypes import infer_dtype_body
from opgen.emit.infershape.plain_copy import is_plain_copy, plain_copy_body
from opgen.emit.infershape.statements import infer_shape_body
from opgen.emit.layout import render
from opgen.model.definition import Definition
from opgen.model.dtype_inference import dtype_sources
from opgen.shapes import tree
from opgen.shapes.interface import Type
from opgen.shapes.tree import Rule

_MOST_EXTENTS_ON_STACK = 20_000  # in all of a rule's lists of shapes, at 16 bytes each


def emit(definition: Definition, banner: Banner) -> str:
    rule = definition.shapes
    assert rule is not None  # the back end applies only to a spec with a rule
    op = definition.op.type
    needed: set[str] = set()

    body = plain_copy_body(rule, needed) if is_plain_copy(rule) else infer_shape_body(rule, needed)
    functions = [_function("InferShape", op, body)]
    registration = [f"IMPL_OP_INFERSHAPE({op})", f"    .InferShape(InferShapeFor{op})"]
    if sources := dtype_sources(definition):
        functions.append(_function("InferDataType", op, infer_dtype_body(rule.interface, sources, needed)))
        registration.append(f"    .InferDataType(InferDataTypeFor{op})")
    if value_inputs := rule.value_inputs:
        indices = ", ".join(str(each.index) for each in value_inputs)
        registration.append(f"    .InputsDataDependency({{{indices}}})")

    helpers = boilerplate.for_names(frozenset(needed))
    return render(
        "infershape.cpp.j2",
        op=op,
        banner=banner,
        header=comment(banner.header),
        about=comment(f"\\file {banner.file_name}\n\\brief The shape and dtype inference of {op}."),
        rule=wrapped(line_comment(rule.text.strip(), margin="    ")),
        settings=wrapped(_settings(rule, helpers.code)),
        helpers=helpers,
        functions=functions,
        registration=wrapped(registration),
    )


def _settings(rule: Rule, helper_code: str) -> Lines:
    """What the helpers need to know about this op."""
    lines = []
    if "kInputNames" in helper_code:
        known = {each.index: each.name for each in rule.interface.inputs}  # the prototype may have others too
        in_order = [known.get(index, f"input {index}") for index in range(max(known, default=-1) + 1)]
        names = ", ".join([*map(string, in_order), "nullptr"])
        lines.append(f"const char *const kInputNames[] = {{{names}}};")
    if "kInlineExtents" in helper_code:
        note = "that a list of shapes holds without an allocation"
        lines.append(f"constexpr size_t kInlineExtents = {_inline_extents(rule)}; // {note}")
    return lines


def _inline_extents(rule: Rule) -> int:
    """Room for 25 shapes of any rank, unless the rule builds so many lists that they would fill the stack."""
    builders = tree.ListOf | tree.Repeat | tree.Slice | tree.Comprehension | tree.Choice | tree.ReadAttribute
    lists = sum(isinstance(node, builders) and node.type is Type.SHAPES for node in rule.nodes)
    share = _MOST_EXTENTS_ON_STACK // max(lists, 1)
    return max(limits.RANK, min(limits.RANK**2, share))


def _function(kind: str, op: str, body: Lines) -> str:
    check = ["if (context == nullptr) {", "    return ge::GRAPH_FAILED;", "}"]
    heading = f"ge::graphStatus {kind}For{op}(gert::{kind}Context *context)"
    return wrapped([heading, "{", *indented([*check, *body, "return ge::GRAPH_SUCCESS;"]), "}"])
