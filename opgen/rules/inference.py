"""Compare the inference that opgen generates with what else the op registers."""

from collections.abc import Iterator, Sequence

from opgen.base.findings import Finding
from opgen.model.definition import Definition
from opgen.model.dtype_inference import dtype_source
from opgen.model.terms import INFER_WORDS, FollowType, Inference, Side
from opgen.model.vocabulary import OP_CALLBACKS
from opgen.shapes.tree import Rule
from opgen.siblings.inference import InferenceSite, read_registrations


def review_inference(definition: Definition, rule: Rule, in_files: Sequence[InferenceSite]) -> Iterator[Finding]:
    """For a spec whose rule is rendered. `in_files` are the registrations in hand-written files."""
    at_rule = definition.locate(("shapes",))
    undecided = [port for port in definition.ports_of(Side.OUTPUTS) if dtype_source(definition, port) is None]
    generated = definition.infer - {Inference.DTYPE} if undecided else definition.infer
    by_hand = [*_in_spec(definition), *in_files]

    for inference, location in by_hand:
        if inference in generated:
            message = f"{inference} of {definition.op.type} is registered here, and also generated from 'shapes'"
            others = generated - {inference}
            remedy = f"write {_infer_key(others)}" if others else "list infershape under 'skip'"
            hint = f"CANN silently uses only one of them; remove this registration, or {remedy} in the spec"
            yield Finding("duplicate-inference", location, message, hint, at_rule)
    for output in definition.op.outputs:
        if Inference.SHAPE in generated and output.follows(FollowType.SHAPE):
            location = definition.locate((Side.OUTPUTS, output.name, "follow"))
            message = f"'{output.name}' follows the shape of '{output.follow}', which conflicts with 'shapes'"
            hint = "set 'follow_type' to dtype or format, or give both tensors the same variable instead of 'follow'"
            yield Finding("duplicate-inference", location, message, hint, at_rule)

    registered = {registration.inference for registration in by_hand}
    if rule.has_data_dependent_dimension and Inference.SHAPE_RANGE not in registered | generated:
        message = (
            f"the shape rule calls unknown(), but {definition.op.type} has no InferShapeRange to give the upper bound"
        )
        hint = f"to generate one, write {_infer_key(definition.infer | {Inference.SHAPE_RANGE})} in the spec"
        yield Finding("missing-shape-range", at_rule, message, hint)
    if Inference.DTYPE in definition.infer - registered:
        for port in undecided:
            message = f"the inputs do not determine the dtype of '{port.name}', so no InferDataType is written"
            hint = "add a dtype attribute that 'binds' its variable, or write InferDataType by hand"
            yield Finding("dtype-not-inferred", definition.locate_anywhere(port.where), message, hint)


def _infer_key(functions: frozenset[Inference]) -> str:
    words = [word for word, function in INFER_WORDS.items() if function in functions]
    return f"'infer: [{', '.join(words)}]'"


def _in_spec(definition: Definition) -> Iterator[InferenceSite]:
    style = definition.style
    for kind, setter in OP_CALLBACKS.items():
        if kind in style.callbacks:
            yield InferenceSite(Inference(setter.removeprefix("Set")), definition.locate(("cpp", "callbacks", kind)))
    for key, code in (("preamble", style.preamble), ("epilogue", style.epilogue)):
        for registration in read_registrations(code, definition.path, definition.op.type):
            yield InferenceSite(registration.inference, definition.locate(("cpp", key)))
