"""Data flows one way, and so do imports."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest
from support.workspace import ROOT

# A package may import only those before it.
LAYERS = """
base shapes model conventions yamldoc spec cpp siblings rules emit project run native adopt diff api cli
__init__ __main__
"""
RANKS = {part: rank for rank, part in enumerate(LAYERS.split())}
ONLY_IN = {
    "click": {"cli"},
    "jinja2": {"emit"},
    "jsonschema": {"yamldoc"},
    "yaml": {"yamldoc", "adopt"},
    "tree_sitter": {"cpp"},
    "subprocess": {"diff", "run", "native"},
    "numpy": {"run"},
    "ml_dtypes": {"run"},
    "torch": set(),
}
# These call each other because C++ is recursive.
_RECURSIVE = "calls containers conversion declarations expressions names overloads statements stdlib unevaluated"
RECURSIVE = {f"opgen.cpp.evaluation.{name}" for name in _RECURSIVE.split()}
# These write only into the toolchain's temporary folder.
IN_TEMPORARY_FOLDER = {"opgen.native.toolchain", "opgen.native.compiling"}
_SHUTIL = ("shutil.copy", "shutil.move", "shutil.rmtree", "from shutil")
SOURCES = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.glob("opgen/**/*.py")}


def imports(module):
    for node in ast.walk(ast.parse(SOURCES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names if alias.name != "__version__")


@pytest.mark.parametrize("module", sorted(SOURCES))
def test_imports_point_down(module):
    own = module.split(".")[1]
    for package, part, *_ in ([*name.split("."), ""] for name in imports(module)):
        if package == "opgen":
            assert part == own or RANKS[part] < RANKS[own], part
        else:
            assert own in ONLY_IN.get(package, {own}), package


def test_no_modules_import_each_other():
    graph = {m: {c for name in imports(m) for c in (name, name.rpartition(".")[0]) if c in SOURCES} for m in SOURCES}
    for module in RECURSIVE:
        graph[module] -= RECURSIVE
    assert len(list(TopologicalSorter(graph).static_order())) == len(SOURCES)


@pytest.mark.parametrize("module", sorted(RECURSIVE))
def test_recursive_modules_import_each_other_whole(module):
    """Importing a name from one of them would work or fail, depending on which is imported first."""
    assert not [name for name in imports(module) if name.rpartition(".")[0] in RECURSIVE]


def test_one_module_writes_to_disk():
    writing = (".write_text(", ".write_bytes(", ".unlink(", ".mkdir(", ".rename(", *_SHUTIL)
    writers = {name for name, path in SOURCES.items() if any(word in path.read_text("utf-8") for word in writing)}
    assert writers - IN_TEMPORARY_FOLDER == {"opgen.base.files"}


@pytest.mark.parametrize(
    ("command", "unused"), [("--help", "jinja2 jsonschema yaml"), ("check", "tree_sitter"), ("lint", "jinja2")]
)
def test_a_command_imports_only_what_it_needs(command, unused):
    program = [sys.executable, "-X", "importtime", "-m", "opgen", command]
    report = subprocess.run(program, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.split("\n")}
    assert "click" in imported
    assert imported.isdisjoint(unused.split())
