"""A large change is read by several processes, with the same result."""

import multiprocessing
import shutil
from pathlib import Path

import pytest
from support.git import commit
from support.workspace import BODY, cpp_def, spec

from opgen.diff import read_ahead

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_find_what_one_process_does(ws, monkeypatch, start):
    shutil.copytree(ROOT / "specs", ws.root / "specs")
    shutil.copy(ROOT / "opgen.yaml", ws.root)
    ws.write("op_host/scale_def.cpp", cpp_def(BODY))
    ws.write("op_host/tiling.cpp", "IMPL_OP_OPTILING(Scale).Tiling(Tile);")
    ws.write("specs/broken.yaml", spec("op: Broken"))
    commit(ws.root)
    for path in ws.root.glob("specs/*.yaml"):
        path.write_text(path.read_text("utf-8").replace("ascend950", "ascend310p") + "\n# edited\n", "utf-8")
    ws.write("op_host/scale_def.cpp", cpp_def(BODY).replace(", ge::DT_FLOAT}", "}"))
    ws.write("op_host/tiling.cpp", "")
    ws.write("specs/broken.yaml", spec("op: Broken\ninputs: {x: flaot}"))
    alone = ws.run("diff", "--against", "HEAD", status=1)

    monkeypatch.setattr(read_ahead, "_BATCH", 8)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    context = multiprocessing.get_context(start)
    monkeypatch.setattr(multiprocessing, "get_context", lambda: context)
    together = ws.run("diff", "--against", "HEAD", status=1)

    assert (together.stdout, together.stderr) == (alone.stdout, alone.stderr)
    for expected in ("float32 removed", "Tiling is no longer registered", "chip removed"):
        assert expected in together.stdout
    assert "flaot" in together.stderr
