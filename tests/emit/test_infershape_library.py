"""The library's generated inference is short, and builds as in Huawei's repos."""

import statistics

import pytest
from support.compiler import gcc
from support.inference import STAND_IN, precompiled
from support.workspace import ROOT

FILES = sorted(ROOT.glob("generated/op_host/*_infershape.cpp"))
# Those of a release build of ops-math. Some warnings appear only when the compiler optimises.
FLAGS = [
    *("-O2", "-Werror", "-Wall", "-Wextra", "-Wshadow", "-Wformat=2", "-Wformat-signedness", "-ftrapv"),
    *("-fPIC", "-fno-common", "-fstack-protector-all", "-fvisibility=hidden", f"-I{STAND_IN}"),
]


def test_the_median_file_has_at_most_110_lines():
    assert statistics.median(len(path.read_text("utf-8").splitlines()) for path in FILES) <= 110


@pytest.mark.parametrize("standard", ["c++11", "c++17"])
def test_the_files_compile_without_warnings_alone_and_as_one_unit(tmp_path, monkeypatch, standard):
    assert len(FILES) == len(list(ROOT.glob("specs/*.yaml")))
    unit = tmp_path / "unit.cpp"
    unit.write_text("".join(f'#include "{path}"\n' for path in FILES))
    monkeypatch.chdir(tmp_path)
    gcc(*precompiled(tmp_path, [f"-std={standard}", *FLAGS]), "-S", unit, *FILES)
