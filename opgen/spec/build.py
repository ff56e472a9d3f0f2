"""From the text of a spec to a `Definition`."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from opgen.base.findings import Location, OpgenError
from opgen.base.words import pascal_case
from opgen.model.definition import Definition, Where
from opgen.model.op import Op
from opgen.model.vocabulary import BUILT_IN, Vocabulary
from opgen.spec.attrs import Attrs, read_attrs
from opgen.spec.binding import read_binding
from opgen.spec.chips import Chips, ChipSource, read_chips, read_other_chips, report_unused_groups
from opgen.spec.handling import read_allowed_warnings, read_infer, read_rendering
from opgen.spec.lexicon import Lexicon
from opgen.spec.op_settings import read_callbacks, read_comments, read_cpus, read_server_types
from opgen.spec.prose import read_op_prose
from opgen.spec.prototype import read_prototype_settings
from opgen.spec.reference import read_testing
from opgen.spec.schema import spec_schema
from opgen.spec.signatures import as_sets, multiply, read_groups
from opgen.spec.style import read_style
from opgen.spec.tensors import View, ViewReader, find_key
from opgen.yamldoc.document import Keys
from opgen.yamldoc.node import Node
from opgen.yamldoc.parser import parse
from opgen.yamldoc.validate import Validator


class Draft(NamedTuple):
    """A spec that is being read. Its definition is complete after all of `LATER_STEPS`."""

    spec: Node
    lexicon: Lexicon
    definition: Definition


def read_spec(
    text: str,
    path: Path,
    sets: Mapping[str, tuple[str, ...]],
    kinds: Collection[str] | None = None,
    header: str | None = None,
    vocabulary: Vocabulary = BUILT_IN,
) -> Definition:
    draft = first_draft(validated(text, path), sets, kinds, header, vocabulary)
    for step in LATER_STEPS:
        draft = step(draft)
    return draft.definition


def first_draft(
    spec: Node,
    sets: Mapping[str, tuple[str, ...]],
    kinds: Collection[str] | None,
    header: str | None,
    vocabulary: Vocabulary,
) -> Draft:
    """Read as much as possible. Mistakes are stored in the result, and raised only if nothing can be built.

    `sets`, `kinds` and `header` are the project's named lists, kinds of output and licence notice. Without `kinds`,
    any kind is accepted.
    """
    path = spec.document.path
    lexicon = Lexicon(sets, vocabulary)
    cpu_only = bool(read_cpus(spec)) and spec["aicore"].is_empty
    groups = read_groups(lexicon, spec["signatures"], multiplied=not cpu_only)
    variables = as_sets(groups) if cpu_only else multiply(groups, spec["signatures"])

    own = ViewReader(spec, lexicon, variables, cpu_only=cpu_only).read()
    chips = read_chips(spec, lexicon, groups, own)
    views = [own, *chips.views.values()]
    report_unused_groups(groups, views)
    attrs = read_attrs(spec, views, vocabulary)

    op = _op(spec, lexicon, own, chips, attrs)
    style = read_style(spec, op, groups, own, chips.views)
    inputs = dict.fromkeys(tensor.name for view in views for tensor in view.tensors.inputs)
    tensor_docs = {where: doc for view in reversed(views) for where, doc in view.docs.items()}  # the first view wins
    definition = Definition(
        op,
        path,
        name=path.stem,
        locate=partial(_locate, spec, chips.sources),
        style=style,
        prose=read_op_prose(spec, tensor_docs | attrs.docs),
        testing=read_testing(spec, [*inputs, *(attr.name for attr in op.attrs)]),
        rendering=read_rendering(spec, kinds, header),
        prototype_settings=read_prototype_settings(spec["prototype"], views, attrs.attrs, header, vocabulary),
        infer=read_infer(spec),
        binding=read_binding(spec["binding"]),
        constants=style.constants,
        implied_defaults=attrs.implied_defaults,
        binds=attrs.binds,
        also_on=read_other_chips(lexicon, spec["also_on"]),
        aclnn=spec["aclnn"].flag() if "aclnn" in spec else None,
        allow=read_allowed_warnings(spec["allow"]),
        findings=tuple(spec.document.findings),
        locate_in_code=lambda key, line, column: spec[key].locate_in_text(line, column),
        vocabulary=vocabulary,
        is_spec=True,
        partial=bool(spec.document.left_out),
    )
    return Draft(spec, lexicon, definition)


def _add_tests(draft: Draft) -> Draft:
    spec, lexicon, definition = draft
    if not definition.partial:
        with suppress(OpgenError):  # the tables are too large, which the review reports
            definition = _with_tests(definition, spec, lexicon)
        if len(spec.document.findings) > len(definition.findings):
            definition = replace(definition, findings=tuple(spec.document.findings))
    return Draft(spec, lexicon, definition)


def _add_shape_rule(draft: Draft) -> Draft:
    if "shapes" not in draft.spec:
        return draft

    from opgen.spec.shapes import with_shape_rule  # a spec without a rule does not need to import the checker

    return draft._replace(definition=with_shape_rule(draft.definition, draft.spec["shapes"]))


LATER_STEPS = (_add_tests, _add_shape_rule)


def _with_tests(definition: Definition, spec: Node, lexicon: Lexicon) -> Definition:
    """A spec without these keys does not need their imports."""
    if "cases" in spec:
        from opgen.spec.cases import with_cases

        definition = with_cases(definition, spec)
    if "tolerance" in spec or "reference" in spec:  # the test kit's default standards can be unusable too
        from opgen.spec.tolerance import with_tolerance

        definition = with_tolerance(definition, spec, lexicon)
    return definition


def _op(spec: Node, lexicon: Lexicon, own: View, chips: Chips, attrs: Attrs) -> Op:
    return Op(
        type=spec["op"].text("Unnamed"),
        inputs=own.tensors.inputs,
        outputs=own.tensors.outputs,
        attrs=tuple(attrs.attrs),
        socs=chips.socs,
        cpus=read_cpus(spec),
        callbacks=read_callbacks(spec),
        hccl_groups=tuple(dict.fromkeys(spec["mc2"]["hccl_groups"].texts())),
        hccl_server_types=read_server_types(lexicon, spec["mc2"]["hccl_server_types"]),
        format_match_mode=spec["format_match_mode"].text().lower() or None,
        enable_fall_back=spec["enable_fall_back"].flag(),
        launch_with_zero_ele_output_tensors=spec["launch_with_zero_ele_output_tensors"].flag(),
        comments=read_comments(spec["comment"]),
    )


def _locate(spec: Node, chips: Mapping[str, ChipSource], where: Where) -> Location:
    """Where the spec defines a part of its op."""
    document = spec.document
    match where:
        case ():
            return spec["op"].locate()
        case ("inputs" | "outputs" as side, name, *key):
            return find_key(spec, None, side, name, *key).locate()
        case ("socs", soc):
            return chips[soc].name.locate()
        case ("socs", soc, "inputs" | "outputs" as side, name, *key):
            return find_key(spec, chips[soc].entry, side, name, *key).locate()
        case ("socs", soc, "config", *key):
            return document.locate((*chips[soc].entry.keys, "config", *key), at_key=True)
        case ("hccl_groups" | "hccl_server_types", *_):
            return document.locate(("mc2", *where))
        case ("attrs" | "aicpu" | "hostcpu", _):
            return document.locate(where, at_key=True)
    return document.locate(where)


@cache
def _validator() -> Validator:
    return Validator(spec_schema())


def validated(text: str, path: Path) -> Node:
    """The YAML of a spec, without the values that the schema refuses."""
    document = parse(text, path)
    if document.data is None:
        hint = f"start it with 'op: {pascal_case(path.stem)}', or run 'opgen new'"
        document.refuse("missing-key", (), "the file is empty, so it has no 'op'", hint)
    _validator()(document)
    spec = Node.root(document)
    if not spec.is_mapping or any(_is_in_signatures(keys) for keys in document.left_out):
        raise OpgenError(*document.findings)
    return spec


def _is_in_signatures(keys: Keys) -> bool:
    """Every tensor depends on the variables, so an invalid one would cause many false findings."""
    match keys:
        case ("signatures", *_) | ("aicore", _, "signatures", *_):
            return True
    return False
