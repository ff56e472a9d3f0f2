"""opgen as it is installed, away from this checkout. These tests fetch packages from the index."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from support.git import commit
from support.workspace import ALL_KINDS, BODY, ROOT, cpp_def


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository, and its commit."""
    folder = tmp_path_factory.mktemp("repository") / "opgen"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", ".venv*", "*_cache", "*.egg-info", "build"))
    return folder, commit(folder)


def test_a_wheel_built_from_a_git_url_has_all_that_it_needs(ws, repository, tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, f"git+{repository[0].as_uri()}"], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl")], check=True)
    # -S keeps the editable install out of sight, and the path brings back only the dependencies.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")])
    ws.write("opgen.yaml", ALL_KINDS)
    ws.write("old/op_host/scale_def.cpp", cpp_def(BODY))
    for command in ("new Shift --like gelu", "import old -o specs", "render", "lint old", "diff old specs/op_host"):
        program = [sys.executable, "-S", tmp_path / "site/bin/opgen", *command.split()]
        subprocess.run(program, env=os.environ | {"PYTHONPATH": path}, check=True)
    assert ws.run("check").stderr == "12 files up to date.\n"
    assert (tmp_path / "site/opgen/py.typed").exists()


def test_the_pre_commit_hooks(ws, repository, tmp_path):
    def passes(hook):
        commit(ws.root)
        command = [sys.executable, "-m", "pre_commit", "run", "--all-files", hook]
        done = subprocess.run(command, env=os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "cache")})
        assert done.returncode in (0, 1)
        return done.returncode == 0

    hooks = "[{id: opgen-check}, {id: opgen-render}, {id: opgen-lint}]"
    ws.write(".pre-commit-config.yaml", f"repos: [{{repo: '{repository[0]}', rev: '{repository[1]}', hooks: {hooks}}}]")
    ws.spec()
    assert not passes("opgen-check")
    assert passes("opgen-render")
    assert passes("opgen-check")
    ws.write("other_def.cpp", cpp_def(BODY + 'Input("w");'))
    assert not passes("opgen-lint")
