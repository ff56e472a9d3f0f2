"""Answers from the disk are kept for one piece of work, and no longer."""

import os

import pytest

import opgen
from opgen.base import files
from opgen.base.memory import remembered, remembering


def test_a_function_runs_once_in_a_block_and_every_time_outside():
    asked = []
    ask = remembered(lambda question: asked.append(question) or len(asked))
    with remembering():
        assert [ask("a"), ask("b"), ask("a")] == [1, 2, 1]
    assert [ask("a"), ask("a")] == [3, 4]
    with remembering():
        assert ask("a") == 5


@pytest.mark.parametrize("path", ["", ".", "a/", "a/..", "link", "link/file", "link/..", "a/to_file", "no/x", "loop"])
def test_real_paths_are_those_of_the_standard_library(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a/b").mkdir(parents=True)
    for link, target in {"link": "a/b", "a/to_file": "b/file", "loop": "loop"}.items():
        (tmp_path / link).symlink_to(target)
    with remembering():
        assert str(files.real(path)) == os.path.realpath(path)


def test_a_later_call_sees_a_changed_sibling(ws):
    spec = ws.spec("attrs: {pads: list_list_int}")
    assert [finding.rule for finding in opgen.lint(spec)] == ["aclnn-attr-type"]
    ws.write("specs/CMakeLists.txt", "add_modules_sources(OPTYPE scale ACLNNTYPE aclnn_exclude)\n")
    assert opgen.lint(spec) == []
