"""From the text of a spec to a `Definition`."""

from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from opgen.base.catalog import ERRORS, WARNINGS
from opgen.base.findings import Location, OpgenError
from opgen.base.words import pascal_case, plain_spaces, suggest
from opgen.model import python_names
from opgen.model.definition import Definition, Extras, Where
from opgen.model.op import SIDES, Op
from opgen.model.vocabulary import COMMENT_SECTIONS, CPU_SETTINGS
from opgen.spec.attrs import read_attrs
from opgen.spec.engines import read_chips, read_cpus, read_server_types, report_unused
from opgen.spec.lexicon import Lexicon
from opgen.spec.reference import check_reference
from opgen.spec.schema import spec_schema
from opgen.spec.signatures import as_sets, multiply, read_axes
from opgen.spec.style import read_style
from opgen.spec.tensors import View, ViewReader, origin
from opgen.yamldoc.document import Document, Keys, parse
from opgen.yamldoc.validate import Validator


@cache
def _validator() -> Validator:
    return Validator(spec_schema())


def read_spec(text: str, path: Path, sets: Mapping[str, tuple[str, ...]]) -> Definition:
    """Read as much as can be read. Mistakes ride on the result, unless they leave nothing to build."""
    document = _validated(text, path)
    spec = document.data
    lexicon = Lexicon(document, sets)
    cpus = read_cpus(spec)
    cpu_only = bool(cpus) and not spec.get("aicore")
    axes = read_axes(lexicon, spec.get("signatures", {}), ("signatures",), multiplied=not cpu_only)
    signatures = as_sets(axes) if cpu_only else multiply(lexicon, axes, ("signatures",))
    own = ViewReader(lexicon, signatures, None, cpu_only=cpu_only).read()
    chips = read_chips(lexicon, axes, own)
    views = [own, *chips.views.values()]
    report_unused(lexicon, axes, views)
    attrs = read_attrs(document, views)
    mc2 = spec.get("mc2", {})
    op = Op(
        type=spec.get("op", "Unnamed"),
        inputs=own.tensors.inputs,
        outputs=own.tensors.outputs,
        attrs=tuple(attrs.attrs),
        socs=chips.socs,
        cpus=cpus,
        callbacks=frozenset([*spec.get("cpp", {}).get("callbacks", ()), *_support_check(spec)]),
        hccl_groups=tuple(dict.fromkeys(_several(mc2.get("hccl_groups", [])))),
        hccl_server_types=read_server_types(lexicon, mc2.get("hccl_server_types", {})),
        format_match_mode=(spec.get("format_match_mode") or "").lower() or None,
        enable_fall_back=spec.get("enable_fall_back", False),
        launch_with_zero_ele_output_tensors=spec.get("launch_with_zero_ele_output_tensors", False),
        comments=_comments(spec.get("comment", {})),
    )
    extras = Extras(
        header=plain_spaces(spec["header"]) if "header" in spec else None,
        brief=plain_spaces(spec.get("brief", "")),
        docs={where: text for view in reversed(views) for where, text in view.docs.items()} | attrs.docs,
        reference=spec.get("reference"),
        implied_defaults=attrs.implied_defaults,
        binds=attrs.binds,
        proto_dtypes={where: dtypes for view in views for where, dtypes in view.proto_dtypes.items()},
        allow=_allowed(document),
        skip=frozenset(kind.lower() for kind in spec.get("skip", ())),
    )
    style = read_style(document, op, axes, own, chips.views)
    if "reference" in spec:
        check_reference(document, _kernel_parameters(op, views))
    locate = partial(_locate, document, chips.places)
    findings = tuple(document.findings)
    return Definition(op, path, path.stem, locate, style, extras, findings, True, partial=bool(document.left_out))


def _validated(text: str, path: Path) -> Document:
    document = parse(text, path)
    if document.data is None:
        hint = f"start it with 'op: {pascal_case(path.stem)}', or run 'opgen new'"
        document.refuse("missing-key", (), "the file is empty, so it has no 'op'", hint)
    _validator()(document)
    axes_are_damaged = any("signatures" in (*keys[:1], *keys[2:3]) for keys in document.left_out)
    if not isinstance(document.data, dict) or axes_are_damaged:
        raise OpgenError(*document.findings)
    return document


def _several(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _support_check(spec: Mapping[str, Any]) -> list[str]:
    return ["check_support"] if spec.get("check_support") else []


def _comments(written: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    return tuple((section, text) for section in COMMENT_SECTIONS for text in _several(written.get(section, [])))


def _kernel_parameters(op: Op, views: list[View]) -> list[str]:
    inputs = dict.fromkeys(tensor.name for view in views for tensor in view.tensors.inputs)
    return python_names.parameters([*inputs, *(attr.name for attr in op.attrs)])


def _allowed(document: Document) -> frozenset[str]:
    rules = document.data.get("allow", ())
    for index, rule in enumerate(rules):
        if rule in ERRORS:
            message = f"'{rule}' is an error, and only warnings can be silenced"
            document.report("invalid-allow", ("allow", index), message, "mend the mistake")
        elif rule not in WARNINGS:
            hint = suggest(rule, sorted(WARNINGS), "copy the id from between the brackets of the warning")
            document.report("invalid-allow", ("allow", index), f"unknown rule '{rule}'", hint)
    return frozenset(rules) & WARNINGS


def _locate(document: Document, socs: Mapping[str, Keys], where: Where) -> Location:
    spec = document.data
    match where:
        case (side, name, *key) if side in SIDES:
            return document.locate(origin(spec, None, side, name, *key))
        case ("socs", soc, side, name, *key) if side in SIDES:
            return document.locate(origin(spec, int(socs[soc][1]), side, name, *key))
        case ("socs", soc, "config", *key):
            return document.locate((*socs[soc][:2], "config", *key), at_key=True)
        case ("socs", soc):
            return document.locate(socs[soc])
        case ("hccl_groups" | "hccl_server_types", *_):
            return document.locate(("mc2", *where))
        case (engine, _) if engine in CPU_SETTINGS:
            return document.locate(where, at_key=True)
    return document.locate(where or ("op",), at_key=len(where) == 2 and where[0] == "attrs")
