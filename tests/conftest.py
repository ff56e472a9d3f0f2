import os
import shutil
import signal
from contextlib import nullcontext
from dataclasses import replace

import pytest
from hypothesis import settings
from support.compiler import Compiler
from support.workspace import ROOT, Workspace

from opgen.native.toolchain import toolchain

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and so would the programs that the tests start and then interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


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
def build_cache(pytestconfig, tmp_path_factory):
    """A folder for what g++ builds, which is kept between runs if pytest has a cache."""
    if not shutil.which("g++"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("g++ is needed to compile generated C++")
    if pytestconfig.pluginmanager.has_plugin("cacheprovider"):
        return pytestconfig.cache.mkdir("stand-ins")
    return tmp_path_factory.mktemp("stand-ins")


@pytest.fixture(scope="session")
def compiled(build_cache, tmp_path_factory):
    """Compile C++ files as one program against the recording stand-ins, run it, and return what it printed."""
    compiler = Compiler(build_cache)

    def run(*paths, main="", isolated=False):
        return compiler.run(tmp_path_factory.mktemp("compiled"), paths, main, isolated)

    return run


@pytest.fixture(scope="session")
def tools(build_cache):
    """The toolchain of `opgen test --cpp`, which takes seconds to set up."""
    with toolchain() as ready:
        yield ready


@pytest.fixture
def shared_toolchain(tools, monkeypatch):
    """Commands that run in this process use the toolchain that is built already."""
    monkeypatch.setattr("opgen.native.toolchain.toolchain", lambda flags: nullcontext(replace(tools, flags=flags)))
