"""What a spec says beyond the def: prose, the reference function, and how opgen treats the spec."""

from collections.abc import Collection

from opgen.base.catalog import ERRORS, WARNINGS
from opgen.base.words import suggest
from opgen.model import python_names
from opgen.model.definition import Extras, Where
from opgen.model.op import Column
from opgen.spec.attrs import Attrs
from opgen.spec.header import read_header
from opgen.spec.lexicon import Lexicon
from opgen.spec.prose import Prose, read_formula, read_prose
from opgen.spec.prototype import read_prototype_settings
from opgen.spec.reference import check_reference
from opgen.spec.tensors import View
from opgen.yamldoc.node import Node


def read_extras(
    spec: Node,
    lexicon: Lexicon,
    views: list[View],
    attrs: Attrs,
    kinds: Collection[str] | None,
    project_header: str | None,
) -> Extras:
    """`views` starts with the op's own tensors."""
    docs: dict[Where, Prose] = {}
    proto_dtypes: dict[Where, Column] = {}
    for view in views:
        docs = view.docs | docs
        proto_dtypes |= view.proto_dtypes
    docs |= attrs.docs
    brief = read_prose(spec["brief"])

    inputs = dict.fromkeys(tensor.name for view in views for tensor in view.tensors.inputs)
    parameters = python_names.parameters([*inputs, *(attr.name for attr in attrs.attrs)])
    if "reference" in spec:
        check_reference(spec["reference"], parameters)
    if "torch" in spec:
        check_reference(spec["torch"], parameters, module="torch")

    return Extras(
        header=read_header(spec["header"], project_header),
        brief=brief.en,
        docs={where: doc.en for where, doc in docs.items()},
        brief_zh=brief.zh,
        docs_zh={where: doc.zh for where, doc in docs.items()},
        formula=read_formula(spec["formula"]),
        also_on=_other_chips(lexicon, spec["also_on"]),
        reference=spec["reference"].text_or_none(),
        torch=spec["torch"].text_or_none(),
        implied_defaults=attrs.implied_defaults,
        binds=attrs.binds,
        proto_dtypes=proto_dtypes,
        prototype=read_prototype_settings(spec["prototype"], views, attrs.attrs, project_header, lexicon.vocabulary),
        aclnn=spec["aclnn"].flag() if "aclnn" in spec else None,
        allow=_allowed_warnings(spec["allow"]),
        skip=frozenset(_output_kind(item.text(), item, kinds) for item in spec["skip"].items()),
        files={_output_kind(kind, path, kinds, at_key=True): path.text() for kind, path in spec["files"].entries()},
    )


def _other_chips(lexicon: Lexicon, also_on: Node) -> tuple[str, ...]:
    words = lexicon.words(also_on)
    for soc, node in words:
        if soc not in lexicon.vocabulary.socs:
            node.report("unknown-soc", f"unknown chip '{soc}'", suggest(soc, [*lexicon.vocabulary.socs, *lexicon.sets]))
    return tuple(dict.fromkeys(word.text for word in words))


def _allowed_warnings(allow: Node) -> frozenset[str]:
    for item in allow.items():
        rule = item.text()
        if rule in ERRORS:
            item.report("invalid-allow", f"'{rule}' is an error, and only warnings can be silenced", "fix the mistake")
        elif rule not in WARNINGS:
            hint = suggest(rule, sorted(WARNINGS), "copy the rule id from the square brackets in the warning")
            item.report("invalid-allow", f"unknown rule '{rule}'", hint)
    return WARNINGS.intersection(allow.texts())


def _output_kind(name: str, node: Node, kinds: Collection[str] | None, *, at_key: bool = False) -> str:
    """The kind of output that a name means. Built-in kinds may be written in any letter case."""
    if kinds is not None and name in kinds:
        return name
    if kinds is not None and name.lower() not in kinds:
        node.report("invalid-value", f"unknown kind of output '{name}'", suggest(name, kinds), at_key=at_key)
    return name.lower()
