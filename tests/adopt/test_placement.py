"""Where `new` puts a spec in a project that finds its specs at any depth."""

import pytest
from support.workspace import BODY, cpp_def


def set_up(ws, *folders):
    for folder in folders:
        name = folder.rpartition("/")[2]
        ws.write(f"{folder}/op_host/{name}_def.cpp", cpp_def(BODY).replace("Scale", name.title()))
    ws.run("init")


@pytest.mark.parametrize(
    ("arguments", "folder"),
    [
        (["BitPack"], "csrc/moe/bit_pack"),
        (["BitPack", "-o", "csrc"], "csrc/moe/bit_pack"),
        (["BitPack", "-o", "csrc/attention"], "csrc/attention/bit_pack"),
        (["BitPack", "-o", "csrc/quant"], "csrc/quant/bit_pack"),
        (["BitPack", "-o", "csrc/moe/bits"], "csrc/moe/bits"),
        (["BitPack", "-o", "csrc/moe/bits/op_host"], "csrc/moe/bits"),
        (["Roll"], "csrc/attention/sparse/roll"),
    ],
)
def test_a_new_op_goes_among_the_others(ws, arguments, folder):
    set_up(ws, "csrc/moe/scale", "csrc/moe/shift", "csrc/attention/pad", "csrc/attention/sparse/roll")
    ws.run("new", *arguments)
    [spec] = ws.root.glob("**/op_host/*.yaml")
    assert spec.parent == ws.root / folder / "op_host"


def test_ops_that_share_a_folder_at_the_root(ws):
    ws.write("op_host/scale_def.cpp", cpp_def(BODY))
    set_up(ws, "samples/basic/first/shift")
    assert "wrote op_host/bit_pack.yaml" in ws.run("new", "BitPack").stdout
