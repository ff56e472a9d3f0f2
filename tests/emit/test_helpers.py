"""An output gets the helpers that it uses, and no others."""

import ast
import builtins
import statistics
import symtable
import sys

import pytest
from support.workspace import ROOT

from opgen.emit.python_helpers import Helper, parse_helpers, select

KERNELS = sorted(ROOT.glob("generated/reference/*.py"))


def helper(name, mentions=""):
    return Helper(f"{name}({mentions})", frozenset({name}), frozenset(mentions.split()))


def test_selection_follows_uses_through_cycles_and_keeps_the_order():
    leaf, unused, odd, even = (
        helper("leaf"),
        helper("unused", "leaf"),
        helper("odd", "even leaf"),
        helper("even", "odd x"),
    )
    assert select([leaf, unused, odd, even], ["even"]) == [leaf, odd, even]
    assert select([leaf, unused, odd, even], []) == []


def test_a_name_that_no_helper_defines_is_refused():
    with pytest.raises(KeyError, match="missing"):
        select([helper("leaf")], ["missing"])


def test_a_python_helper_keeps_its_comment_and_decorator_and_brings_its_imports():
    function = "# Why.\n@functools.cache\ndef _limit():\n    return _LIMIT"
    helpers = parse_helpers(f'"""Doc."""\nimport functools\nimport os.path\n\n_LIMIT: int = 3\n\n{function}\n')
    assert [found.code for found in select(helpers, ["_limit"])] == ["import functools", "_LIMIT: int = 3", function]


def test_a_statement_that_could_never_be_copied_is_refused():
    with pytest.raises(ValueError, match="line 2"):
        parse_helpers("_TABLE = {}\n_TABLE.update(a=1)\n")


def globals_read(scope):
    names = {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global() and symbol.is_referenced()}
    for child in scope.get_children():
        names |= globals_read(child)
    return names


@pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.stem)
def test_a_kernel_defines_exactly_the_helpers_that_it_uses(path):
    module = symtable.symtable(path.read_text("utf-8"), path.name, "exec")
    defined = {symbol.get_name() for symbol in module.get_symbols() if symbol.is_local()}
    used = globals_read(module)
    assert used - defined - set(vars(builtins)) == set()
    assert {name for name in defined - used if name.startswith("_") and not name.endswith("__")} == set()


def test_only_a_kernel_with_a_dtype_attribute_gets_the_table_of_dtype_numbers():
    assert "_DTYPE_NUMBERS" in (ROOT / "generated/reference/cast_ref.py").read_text("utf-8")
    assert "_DTYPE_NUMBERS" not in (ROOT / "generated/reference/split_ref.py").read_text("utf-8")


@pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.stem)
def test_a_kernel_is_python_3_8_and_needs_only_numpy(path):
    imported = set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"), feature_version=(3, 8))):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module)
    assert imported - sys.stdlib_module_names - {"torch"} == {"numpy"}


def test_the_library_has_short_kernels():
    assert statistics.median(len(path.read_text("utf-8").splitlines()) for path in KERNELS) <= 160


def test_a_plain_kernel_gets_none_of_the_optional_helpers(ws):
    ws.spec("reference: return x")
    ws.run("render")
    text = (ws.root / "generated/reference/scale_ref.py").read_text("utf-8")
    optional = ["_SIGNATURES", "_cast_saturating", "_dtype_attr", "_format_finder", "_join_complex32", "_torch_dtype"]
    assert [name for name in optional if name in text] == []
