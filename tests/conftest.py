import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings
from support.meaning import json_lines, meaning
from support.workspace import ROOT, Workspace

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

FLAGS = ["-std=c++17", "-Wall", "-Wextra", "-Wfloat-conversion", "-Werror", f"-I{ROOT / 'tests/include'}"]


def pytest_addoption(parser):
    parser.addoption("--refresh", action="store_true", help="rewrite the expectations of the end-to-end cases")


@pytest.fixture
def ws(tmp_path, monkeypatch):
    """An empty folder that is also the current one."""
    root = tmp_path.resolve() / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return Workspace(root)


@pytest.fixture(scope="session")
def reference_data():
    """The folder with Huawei's five defs in supplied/ and CANN's own answers in recorded/."""
    if not os.environ.get("OPGEN_REFERENCE_DATA"):
        pytest.skip("OPGEN_REFERENCE_DATA names no folder of reference data")
    return ROOT / os.environ["OPGEN_REFERENCE_DATA"]


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Compile C++ files as one program against the recording stand-ins, run it, and return what it printed."""
    if not shutil.which("g++"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("g++ is needed to compile generated C++")

    def run(*paths, main=""):
        folder = tmp_path_factory.mktemp("compiled")
        includes = "".join(f'#include "{Path(path).resolve()}"\n' for path in paths)
        (folder / "main.cpp").write_text(f"{includes}int main() {{ {main} }}\n")
        built = subprocess.run(["g++", *FLAGS, "main.cpp", "-o", "main"], cwd=folder, capture_output=True, text=True)
        assert built.returncode == 0, built.stderr[:4000]
        return meaning(json_lines(subprocess.check_output([folder / "main"]).decode()))

    return run
