"""Load a generated reference file the way CANN's test kit does: by path, through two literal tables."""

import ast
import importlib
import runpy
from types import SimpleNamespace

import numpy as np
import pytest

from support.workspace import ROOT

_ELSEWHERE = {"double": "float64", "float4_e2m1": "float4_e2m1fn", "bool": "bool_"}


def load(path):
    tables = {
        node.targets[0].id: ast.literal_eval(node.value)
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.Assign) and node.targets[0].id in ("__golden__", "__spec__")
    }
    module = runpy.run_path(str(path))
    names = list(tables["__golden__"]["kernel"])
    assert names == list(tables["__spec__"])
    [function] = set(tables["__golden__"]["kernel"].values())
    [spec] = {module[name] for name in tables["__spec__"].values()}
    assert spec.golden is module[function]
    return SimpleNamespace(name=names[0], names=names, spec=spec, golden=spec.golden, reference=module["reference"])


def generated(name):
    """The reference file of one of this project's own specs."""
    return load(ROOT / f"generated/reference/{name}_ref.py")


def dtype(name):
    """The NumPy dtype that CANN calls `name`."""
    for package in ("numpy", "ml_dtypes"):
        if found := getattr(importlib.import_module(package), _ELSEWHERE.get(name, name), None):
            return np.dtype(found)
    return np.dtype(getattr(pytest.importorskip("en_dtypes"), name))
