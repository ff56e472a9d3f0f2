"""Which specs get a PyTorch binding, and what to report about it."""

from collections.abc import Callable
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, OpgenError
from opgen.base.words import listing
from opgen.conventions.torch_binding import Binding, NotBound
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project.layout import FILE_NAME, Project
from opgen.project.ownership import outputs_of
from opgen.siblings.cmake import read_op_build


def binding_for(
    definition: Definition, project: Project, spec_name: str, read: Callable[[Path], str | None] = files.read_header
) -> Binding | NotBound | None:
    """For a spec without errors. None if the project does not ask for its binding, or uses its own template."""
    if Kind.BINDING in project.templates or Kind.BINDING not in outputs_of(definition, spec_name, project):
        return None
    if project.binding is None:
        return NotBound(
            "the project has no namespace", ("files",), f"add 'binding: {{namespace: NAME}}' to {FILE_NAME}"
        )
    if refusal := _hand_written_aclnn(definition, read):
        return refusal

    from opgen.conventions.torch import binding_of  # most projects do not need this import

    return binding_of(definition, project.binding)


def _hand_written_aclnn(definition: Definition, read: Callable[[Path], str | None]) -> NotBound | None:
    """With `aclnn_inner`, op_build writes aclnnInner<Op>, and a hand-written aclnn<Op> wraps it."""
    try:
        types = read_op_build(definition.path, read).aclnn_types.get(definition.name, set())
    except OpgenError as error:
        return NotBound(f"its CMakeLists.txt, which says who writes the aclnn function, is unreadable: {error}")
    others = types & {"aclnn_inner", "aclnn_exclude", "no_need_aclnn"}
    if not others:
        return None
    if "aclnn" in types and definition.aclnn and "aclnn_inner" not in types:  # `aclnn: true` settles a condition
        return None
    function = f"aclnn{definition.op.type}"
    return NotBound(f"its CMakeLists.txt builds it as {min(others)}, so op_build does not write {function}")


def binding_findings(definition: Definition, binding: Binding | NotBound | None) -> list[Finding]:
    return [each for each in _findings(definition, binding) if each.fatal or each.rule not in definition.allow]


def _findings(definition: Definition, binding: Binding | NotBound | None) -> list[Finding]:
    op = definition.op.type
    if isinstance(binding, NotBound):
        by_hand = "write the binding by hand, and list binding under 'skip' in the spec"
        hint = f"{binding.hint}; or {by_hand}" if binding.hint else by_hand
        location = definition.locate_anywhere(binding.where or ("op",))
        message = f"{op} has no PyTorch binding: {binding.reason}"
        return [Finding("binding-not-generated", location, message, hint, fatal=definition.binding is not None)]
    if binding and (lacking := binding.signatures.lacking):
        port = next(port for port in binding.signatures.columns if lacking[0] in port.dtypes)
        message = f"the PyTorch binding of {op} leaves out the dtypes that PyTorch lacks: {listing(lacking)}"
        hint = "if no caller needs them, list binding-incomplete under 'allow'; otherwise write the binding by hand"
        return [Finding("binding-incomplete", definition.locate_anywhere(port.where), message, hint)]
    return []
