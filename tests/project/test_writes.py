"""What opgen writes, when other processes use the files too, and where it never writes."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from support.workspace import BODY, cpp_def

from opgen.adopt.importer import Importer
from opgen.base import files
from opgen.project import plan

DEF = "generated/op_host/scale_def.cpp"
CHANGE = "signatures: {T: [int8]}"
OPGEN = [sys.executable, "-m", "opgen"]


@pytest.fixture
def meanwhile(monkeypatch):
    """Runs a function once, between the making of the next plan and its writing."""

    def install(action):
        def make_plan(*arguments, **keywords):
            monkeypatch.setattr(plan, "make_plan", original)
            made = original(*arguments, **keywords)
            action()
            return made

        original = plan.make_plan
        monkeypatch.setattr(plan, "make_plan", make_plan)

    return install


@pytest.fixture
def two_regions(ws):
    """Two specs whose regions in one file are out of date."""
    ws.write("h/ops.cpp", cpp_def(BODY) + cpp_def(BODY).replace("Scale", "Shift"))
    ws.run("import", "--region", "h/ops.cpp")
    ws.run("render")
    specs = sorted(path.relative_to(ws.root) for path in ws.root.rglob("s*.yaml"))
    for path in specs:
        ws.write(path, ws.read(path).replace("float16", "int8"))
    return specs


@pytest.mark.parametrize("flags", [[], ["--force"]])
@pytest.mark.parametrize("is_rendered", [True, False])
def test_a_file_that_changed_is_kept(ws, meanwhile, flags, is_rendered):
    ws.spec()
    if is_rendered:
        ws.run("render")
    ws.spec(CHANGE)
    ws.spec("op: Other", name="other")
    meanwhile(lambda: ws.write(DEF, "// mine\n"))
    [finding] = ws.findings("render", *flags)
    assert (finding["rule"], finding["file"]) == ("unwritable-file", DEF)
    assert {name: text for name, text in ws.files().items() if "generated" in name} == {DEF: b"// mine\n"}


def test_an_orphan_that_changed_is_not_pruned(ws, meanwhile):
    ws.spec()
    ws.run("render")
    ws.spec("skip: [def]")
    meanwhile(lambda: ws.write(DEF, "// mine\n"))
    assert ws.rules("render", "--prune") == ["unwritable-file"]
    assert ws.read(DEF) == "// mine\n"


@pytest.mark.parametrize("flags", [[], ["--prune"]])
def test_two_runs_may_do_the_same_work(ws, meanwhile, flags):
    ws.spec()
    ws.run("render")
    ws.spec("files: {def: moved.cpp}")
    meanwhile(lambda: ws.run("render", *flags))
    ws.run("render", *flags)
    assert "OP_ADD" in ws.read("specs/moved.cpp")


def test_two_runs_fill_their_own_regions(ws, meanwhile, two_regions):
    meanwhile(lambda: ws.run("render", two_regions[0]))
    ws.run("render", two_regions[1])
    ws.run("check")


def test_an_edit_beside_a_region_is_kept(ws, meanwhile, two_regions):
    meanwhile(lambda: ws.write("h/ops.cpp", "// mine\n" + ws.read("h/ops.cpp")))
    ws.run("render")
    assert ws.read("h/ops.cpp").startswith("// mine\n")
    ws.run("check")


@pytest.mark.parametrize(("old", "new"), [("class Shift", "class /* mine */ Shift"), ("begin Shift", "begin Mine")])
def test_an_edit_of_a_region_is_kept(ws, meanwhile, two_regions, old, new):
    edited = ws.read("h/ops.cpp").replace(old, new)
    meanwhile(lambda: ws.write("h/ops.cpp", edited))
    assert ws.rules("render") == ["unwritable-file"]
    assert ws.read("h/ops.cpp") == edited


def test_a_run_waits_for_the_one_that_is_writing(ws):
    ws.spec()
    with ThreadPoolExecutor() as pool, files.locked(ws.root):
        ws.run("check", status=1)  # takes no lock, and does the slow imports
        rendering = pool.submit(ws.run, "render")
        assert not wait([rendering], timeout=0.3).done
    assert rendering.result().stdout == f"wrote {DEF}\n"


def test_only_the_temporary_files_of_dead_runs_are_removed(ws):
    ws.spec()
    ws.run("render")
    with subprocess.Popen([sys.executable, "-c", ""]) as dead:
        pass
    kept = [f"generated/op_host/.opgen-{os.getppid()}-0.tmp", "generated/op_host/.opgen-notes.tmp"]
    for name in [*kept, f"generated/op_host/.opgen-{dead.pid}-3.tmp", f"specs/.opgen-{dead.pid}-0.tmp"]:
        ws.write(name, "half")
    ws.run("render")
    assert sorted(name for name in ws.files() if name.endswith(".tmp")) == kept


def test_the_locale_changes_nothing(ws):
    ws.write("opgen.yaml", "files: {def: '输出/{name}_def.cpp'}\n")
    ws.spec(name="中文/scale")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert subprocess.check_output([*OPGEN, "render"], env=ascii_only).decode() == "wrote 输出/scale_def.cpp\n"
    assert "from specs/中文/scale.yaml" in ws.read("输出/scale_def.cpp")
    ws.run("check")


@pytest.fixture
def inner(ws, monkeypatch):
    """A project in a folder of the workspace, with a link that leads out of it."""
    ws.write("project/h/scale_def.cpp", cpp_def(BODY))
    ws.write("project/.git/HEAD", "")
    (ws.root / "outside").mkdir()
    (ws.root / "project/link").symlink_to("../outside")
    monkeypatch.chdir(ws.root / "project")
    return ws


def forbidden_files(ws):
    return [name for name in ws.files() if name.lower().startswith(("outside/", "project/.git/"))]


@pytest.mark.parametrize("folder", ["../outside", ".git", ".GIT", "link"])
def test_the_baseline_stays_in_the_project(inner, folder):
    inner.write("project/opgen.yaml", f"lint: {{baseline: {folder}/known.json}}")
    assert inner.rules("lint", "h", "--write-baseline") == ["output-outside"]
    assert forbidden_files(inner) == ["project/.git/HEAD"]


@pytest.mark.parametrize("folder", ["../outside", ".git", "link"])
@pytest.mark.parametrize("command", [["new", "Scale"], ["import", "h"]])
def test_new_specs_stay_in_the_project(inner, folder, command):
    inner.write("project/opgen.yaml", f"specs: '{folder}/*.yaml'")
    assert "unlisted-spec" in inner.run(*command).output
    assert forbidden_files(inner) == ["project/.git/HEAD"]


@pytest.mark.parametrize("edited", ["h/scale_def.cpp", "h/scale.yaml"])
def test_import_keeps_a_file_that_changed(ws, monkeypatch, edited):
    def convert(self, job):
        conversion = original(self, job)
        ws.write(edited, "// mine\n")
        return conversion

    original = Importer.convert
    monkeypatch.setattr(Importer, "convert", convert)
    ws.write("opgen.yaml", "specs: h/*.yaml")
    ws.write("h/scale_def.cpp", cpp_def(BODY))
    ws.run("import", "--region", "h", status=1)
    assert ws.read(edited) == "// mine\n"
