"""What the CSV for CANN's test kit leaves out."""

from collections.abc import Iterator

from opgen.base.findings import Finding
from opgen.base.words import count, listing
from opgen.model.case_table import kit
from opgen.model.case_table.table import CaseTable, case_table
from opgen.model.definition import Definition, Where
from opgen.model.supported import Supported


def review_cases(definition: Definition) -> Iterator[Finding]:
    """For a spec whose cases are rendered."""
    if not definition.testing.runnable_cases:
        hint = "add a case that has no unknown dimension and no 'fails: true', or add 'cases' to 'skip'"
        yield _incomplete(definition, ("cases",), "the test kit cannot run any of the cases", hint)
        return
    table = case_table(definition)
    yield from _missing_words(definition, table)
    for case, reason, hint in table.omitted_cases:
        yield _incomplete(definition, ("cases", case), f"the case '{case}' has no row in the CSV: {reason}", hint)
    if table.rows and table.unfitted:  # without any row, the reasons above explain this too
        first, *others = table.unfitted
        message = f"the CSV has no row for the signature {_described(first.signature)}"
        if others:
            message += f", and none for {count(len(others), 'other signature')}"
        hint = "add a case that matches it; a case without dtypes, formats or values matches most signatures"
        if first.obstacle:
            hint = f"{first.obstacle}; {first.obstacle.hint}"
        yield _incomplete(definition, ("cases",), message, hint)


def _missing_words(definition: Definition, table: CaseTable) -> Iterator[Finding]:
    for soc in table.unknown_socs:
        message = f"no row of the CSV runs on {soc}, because the test kit's name for that chip is not known"
        hint = f"give that name in opgen.yaml, as in 'extra_socs: {{{soc}: {{test_kit: ...}}}}'"
        yield _incomplete(definition, ("socs", soc), message, hint)
    for soc in table.unnamed_socs:
        message = f"no row of the CSV runs on {soc}, because its opInterface.value is not an identifier"
        yield _incomplete(definition, ("socs", soc), message, "use the name of the device kernel's function")
    for soc in table.misnamed_socs:
        name = kit.op_name(definition.op, soc)
        message = f"no row of the CSV runs on {soc}, because the test kit ignores an op whose opInterface.value, "
        message += f"'{name}' without its underscores, is not its type"
        hint = "use the op's type in snake case, or list 'cases' under 'skip'"
        yield _incomplete(definition, ("socs", soc), message, hint)
    for dtype, where in table.unknown_dtypes.items():
        message = f"the CSV has no rows with {dtype}, because the test kit does not know that dtype"
        yield _incomplete(definition, where, message, "list cases-incomplete under 'allow'")
    for where in table.untyped:
        message = f"the CSV has no rows, because '{where[-1]}' has no dtype"
        yield _incomplete(definition, where, message, "give it a dtype")


def _described(signature: Supported) -> str:
    tensors = []
    for where, type_ in signature.tensors.items():
        words = type_.dtype if type_.format == "ND" else f"{type_.dtype} {type_.format}"
        tensors.append(f"{where[-1]}: {words}")
    return f"({listing(tensors)})"


def _incomplete(definition: Definition, where: Where, message: str, hint: str) -> Finding:
    return Finding("cases-incomplete", definition.locate_anywhere(where), message, hint)
