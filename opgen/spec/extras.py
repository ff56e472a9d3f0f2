"""What a spec says beyond the def: prose, the reference function, and how opgen treats the spec."""

from collections.abc import Collection

from opgen.base.catalog import ERRORS, WARNINGS
from opgen.base.words import suggest
from opgen.conventions import python
from opgen.model.definition import Prose, Rendering, Testing, Where
from opgen.spec.attrs import Attrs
from opgen.spec.header import read_header
from opgen.spec.lexicon import Lexicon
from opgen.spec.prose import Bilingual, read_formula, read_prose
from opgen.spec.reference import check_reference
from opgen.spec.tensors import View
from opgen.yamldoc.node import Node


def read_op_prose(spec: Node, views: list[View], attrs: Attrs) -> Prose:
    """`views` starts with the op's own tensors."""
    docs: dict[Where, Bilingual] = {}
    for view in views:
        docs = view.docs | docs
    docs |= attrs.docs
    brief = read_prose(spec["brief"])
    return Prose(
        brief=brief.en,
        docs={where: doc.en for where, doc in docs.items()},
        brief_zh=brief.zh,
        docs_zh={where: doc.zh for where, doc in docs.items()},
        formula=read_formula(spec["formula"]),
    )


def read_testing(spec: Node, views: list[View], attrs: Attrs) -> Testing:
    """The Python code. Cases and tolerances are read later, since they need the finished op."""
    inputs = dict.fromkeys(tensor.name for view in views for tensor in view.tensors.inputs)
    parameters = python.argument_names([*inputs, *(attr.name for attr in attrs.attrs)])
    if "reference" in spec:
        check_reference(spec["reference"], parameters)
    if "torch" in spec:
        check_reference(spec["torch"], parameters, module="torch")
    return Testing(reference=spec["reference"].text_or_none(), torch=spec["torch"].text_or_none())


def read_rendering(spec: Node, kinds: Collection[str] | None, project_header: str | None) -> Rendering:
    return Rendering(
        header=read_header(spec["header"], project_header),
        skip=frozenset(_output_kind(item.text(), item, kinds) for item in spec["skip"].items()),
        files={_output_kind(kind, path, kinds, at_key=True): path.text() for kind, path in spec["files"].entries()},
    )


def read_other_chips(lexicon: Lexicon, also_on: Node) -> tuple[str, ...]:
    words = lexicon.words(also_on)
    for soc, node in words:
        if soc not in lexicon.vocabulary.socs:
            node.report("unknown-soc", f"unknown chip '{soc}'", suggest(soc, [*lexicon.vocabulary.socs, *lexicon.sets]))
    return tuple(dict.fromkeys(word.text for word in words))


def read_allowed_warnings(allow: Node) -> frozenset[str]:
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
