"""A folder in which a test writes files and runs opgen."""

import json
import re
import textwrap
from pathlib import Path

from click.testing import CliRunner

import opgen
from opgen.cli import main

ROOT = Path(__file__).parents[2]

SPEC = """\
op: Scale
signatures:
  T: [float16, float32]
inputs:
  x: T
outputs:
  y: T
aicore:
  - socs: [ascend910b]
"""
ALL_KINDS = (ROOT / "opgen.yaml").read_text()


def spec(changes="", base=SPEC):
    """A small valid spec, in which the top-level keys of `changes` take the place of its own."""
    changes = textwrap.dedent(changes).lstrip("\n")
    replaced = re.findall(r"^(\w+):", changes, re.MULTILINE)
    kept = [block for block in re.split(r"(?m)^(?=\w)", base) if block.partition(":")[0] not in replaced]
    if changes and not changes.endswith("\n"):
        changes += "\n"
    return "".join(kept) + changes


def cpp_def(body="", before="", after="", members=""):
    """A def whose constructor is `body`."""
    return f"""\
#include "register/op_def_registry.h"
{textwrap.dedent(before)}
namespace ops {{
class Scale : public OpDef {{
public:
    explicit Scale(const char* name) : OpDef(name)
    {{
{textwrap.dedent(body)}
    }}
{textwrap.dedent(members)}
}};
OP_ADD(Scale);
}}
{textwrap.dedent(after)}
"""


TENSORS = """\
this->Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
this->Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
"""
BODY = TENSORS + 'this->AICore().AddConfig("ascend910b");\n'


class Workspace:
    def __init__(self, root):
        self.root = root

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Path(name)

    def spec(self, changes="", name="scale"):
        return self.write(f"specs/{name}.yaml", spec(changes))

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def files(self):
        return {p.relative_to(self.root).as_posix(): p.read_bytes() for p in self.root.rglob("*") if p.is_file()}

    def run(self, *arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), prog_name="opgen", catch_exceptions=False)
        assert status is None or result.exit_code == status, result.output
        return result

    def findings(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json", status=None).stdout)

    def rules(self, *arguments):
        return [finding["rule"] for finding in self.findings(*arguments)]

    def show(self, path, *arguments):
        return json.loads(self.run("show", "--json", path, *arguments).stdout)

    def registered(self, changes):
        return opgen.load(self.spec(changes)).registration()


def columns(registration, soc="ascend910b", key="dtype"):
    """One list of each tensor on a chip, by the tensor's name."""
    chip = registration["socs"][soc]
    return {tensor["name"]: tensor.get(key) for tensor in chip["inputs"] + chip["outputs"]}
