"""A project that was made with the first release still works.

`project/` holds that release's specs, project file and outputs, and `registrations.jsonl` holds what it registered for
each spec. Never edit or refresh them.
"""

import inspect
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import kit
from support.meaning import json_lines

import opgen

PROJECT = Path(__file__).parent / "project"
NAMES = sorted(path.stem for path in PROJECT.glob("specs/*.yaml"))
REGISTRATIONS = {line["file"]: line for line in json_lines((PROJECT.parent / "registrations.jsonl").read_text("utf-8"))}


@pytest.fixture
def project(ws):
    shutil.copytree(PROJECT, ws.root, dirs_exist_ok=True)
    return ws


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    """Each released spec's kernel as it is rendered today."""
    folder = tmp_path_factory.mktemp("kernels")
    loaded = {}
    for name in NAMES:
        outputs = opgen.render(opgen.load(PROJECT / f"specs/{name}.yaml"))
        path = folder / f"{name}.py"
        path.write_text(outputs[f"generated/reference/{name}_ref.py"], encoding="utf-8")
        loaded[name] = kit.load(path)
    return loaded


def released_kernel(name):
    return kit.load(PROJECT / f"generated/reference/{name}_ref.py")


@pytest.mark.parametrize("name", NAMES)
def test_a_spec_registers_the_same(project, name):
    assert project.show(f"specs/{name}.yaml") == REGISTRATIONS[f"specs/{name}.yaml"]


def test_render_replaces_old_outputs_without_force_and_adds_no_files(project):
    before = project.files()
    outputs = [name for name in before if name.startswith("generated/")]
    for name in outputs:
        project.write(name, before[name] + b"out of date\n")
    project.run("render")
    after = project.files()
    assert after.keys() == before.keys()
    assert [name for name in outputs if b"out of date" in after[name]] == []
    project.run("check")


def test_old_outputs_of_a_renamed_spec_are_orphans(project):
    old_outputs = {name for name in project.files() if name.startswith("generated/") and "/split" in name}
    assert len(old_outputs) == 4
    Path("specs/split.yaml").rename("specs/divide.yaml")
    orphans = [finding for finding in project.findings("check") if finding["rule"] == "orphaned-output"]
    assert {finding["file"] for finding in orphans} == old_outputs
    project.run("render", "--prune")
    assert old_outputs.isdisjoint(project.files())


@pytest.mark.parametrize("name", NAMES)
def test_a_kernel_keeps_its_signatures(kernels, name):
    old, new = released_kernel(name), kernels[name]
    assert inspect.signature(new.reference) == inspect.signature(old.reference)
    assert inspect.signature(new.golden) == inspect.signature(old.golden)


def ints(*values):
    return np.array(values, np.int32)


# Each op's inputs and attributes for some data `x` of shape (2, 2).
CALLS = {
    "broadcast_to": lambda x: ([x, ints(3, 2, 2)], {}),
    "cast": lambda x: ([x], {"dst_type": 3}),
    "distribute_barrier": lambda x: ([x], {"group": "all", "world_size": 2}),
    "dynamic_stitch": lambda x: ([[ints(1, 0)], [x]], {}),
    "matrix_diag": lambda x: ([x], {}),
    "reduce_var": lambda x: ([x], {"dim": (1,)}),
    "rms_norm": lambda x: ([x, x[0]], {}),
    "split": lambda x: ([ints(0), x], {"num_split": 2}),
}


def described(result):
    if isinstance(result, list | tuple):
        return type(result)(described(item) for item in result)
    return result.dtype, result.shape, result.tobytes()


def outcome(function, inputs, attrs):
    try:
        return described(function(*inputs, **attrs))
    except TypeError:
        return TypeError


@pytest.mark.parametrize("name", NAMES)
def test_a_kernel_gives_the_same_results_and_refuses_the_same_dtypes(kernels, name):
    old, new = released_kernel(name), kernels[name]
    for dtype in ("float16", "bfloat16", "double", "int8", "uint64"):
        inputs, attrs = CALLS[name](np.array([[1.5, 2], [3, 7.25]]).astype(kit.dtype(dtype)))
        assert outcome(new.reference, inputs, attrs) == outcome(old.reference, inputs, attrs), dtype
        assert described(new.golden(*inputs, **attrs)) == described(old.golden(*inputs, **attrs)), dtype
