"""The paths in GitHub's annotations."""

import pytest
from support.workspace import spec


@pytest.mark.parametrize("marker", [".git/HEAD", ".git", None])
def test_a_path_starts_at_the_root_of_the_repository(ws, monkeypatch, marker):
    ws.write("ops/specs/scale.yaml", spec("colour: red"))
    monkeypatch.setenv("GITHUB_WORKSPACE", str(ws.root.parent if marker else ws.root))
    if marker:
        ws.write(marker, "")
    monkeypatch.chdir(ws.root / "ops")
    assert ws.run("lint", "--format", "github", status=1).stdout.startswith("::error file=ops/specs/scale.yaml,")
