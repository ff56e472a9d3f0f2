"""Seeded random specs, through the compiler."""

from support.meaning import meaning
from support.random_specs import write_random_specs


def signatures(chip):
    """Each tensor's dtype and format in every signature."""
    tensors = chip["inputs"] + chip["outputs"]
    return {tensor["name"]: list(zip(tensor["dtype"], tensor["format"], strict=True)) for tensor in tensors}


def test_compiled_defs_say_what_their_specs_say(ws, compiled):
    cases = write_random_specs(ws, seed=1, count=50)
    ws.run("render")
    printed = compiled(*(f"generated/op_host/{name}_def.cpp" for name in cases))
    for (name, case), registration in zip(cases.items(), printed, strict=True):
        tables = {soc: signatures(chip) for soc, chip in registration["socs"].items()}
        assert (registration["op"], tables, registration["attrs"]) == (case.op, case.tables, meaning(case.attrs))
        assert registration == meaning(ws.show(f"specs/{name}.yaml"))
