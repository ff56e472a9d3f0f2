"""The text of generated inference: what a reviewer reads, and that any names and messages compile."""

import re
import subprocess

import pytest
from support.inference import STAND_IN, generate
from support.workspace import ROOT

from opgen.base import limits
from opgen.emit.infershape.boilerplate import for_names, helper_names
from opgen.emit.infershape.names import Names

WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wfloat-equal", "-Wold-style-cast", "-Werror"]
HELPERS = ROOT / "templates/infershape_helpers.cpp"
NAMES_IN_CPP = "new new_ int this EOF I NULL INT64_MAX errno linux stderr size_t int64_t _GNU_SOURCE __cplusplus std ge"
NAMES_IN_BOILERPLATE = "context pattern holds holds2 items index Int Known Reject kMaxRank kInputNames"
AWKWARD_NAMES = [*NAMES_IN_CPP.split(), *NAMES_IN_BOILERPLATE.split(), "高", "é", "u9ad8"]
MESSAGE = '100% of %s%n "quoted" */ \\ ??/'

RULES = {
    "Matmul": 'x: [*batch, M, K]\nw: [K, N]\nassert K % 16 == 0, "K must be a multiple of 16"\ny = [*batch, M, N]\n',
    "Copy": "y = x",
    "Names": "\n".join(
        [
            *(f"{name} = rank(x)" for name in AWKWARD_NAMES),
            "[unused, *unused_run] = x",
            "assert all(n > 0 for n in x) and rank(w) > 0",
            f"y = [{', '.join(AWKWARD_NAMES)}] + [new + EOF for new in x for EOF in w]",
        ]
    ),
    "Text": f"assert rank(x) > 0, {MESSAGE!r}  # ends with \\\nn = 1 + \\\n  2\ny = x  # ??/\n",
    "Literals": """
assert 2147483647 + 1 > 1 and (not True) == False and (True or False) and 1 in [*x] and 1 < 2.5
assert rate == 0.5 or rate != 1 or mode == "a" or "a" != "b" or format(x) == "NCHW"
y = [-9223372036854775808 // -rank(x), 9223372036854775807, 1 if True else 0, *x[0:], *x[::-1]]
""",
}


def spec(op, rule):
    return {
        "op": op,
        "inputs": {"x": "float32", "w": "float32"},
        "outputs": {"y": "float32"},
        "attrs": {"rate": "float", "mode": "string"},
        "aicore": [{"socs": ["ascend950"]}],
        "shapes": rule,
    }


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    folder = tmp_path_factory.mktemp("infershape")
    return {op: generate(folder, spec(op, rule)) for op, rule in RULES.items()}


def own_code(path):
    return path.read_text("utf-8").partition("End of the boilerplate")[2]


@pytest.mark.parametrize("standard", ["c++11", "c++17"])
def test_each_file_compiles_alone_without_warnings(paths, standard):
    command = ["g++", f"-std={standard}", "-fsyntax-only", *WARNINGS, f"-I{STAND_IN}", HELPERS, *paths.values()]
    built = subprocess.run(command, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr[:3000]


def test_a_copy_is_one_assignment_in_a_short_file(paths):
    text = paths["Copy"].read_text("utf-8")
    assert "    *y = *x;\n" in text
    assert len(text.splitlines()) < 100


def test_each_statement_is_a_comment_above_its_code(paths):
    statements = RULES["Matmul"].splitlines()
    paragraphs = [each.strip() for each in own_code(paths["Matmul"]).split("\n\n")]
    commented = [each for each in paragraphs if each.startswith("// ")][: len(statements)]
    assert [each.splitlines()[0] for each in commented] == [f"// {statement}" for statement in statements]
    assert "Modulo(K, 16) == 0" in commented[2]
    assert "Spread(batch), M, N" in commented[3]


def test_a_file_has_only_the_helpers_that_it_uses(paths):
    text = paths["Matmul"].read_text("utf-8")
    assert "inline Int Modulo(" in text
    assert not re.search("FloorDiv|AppendBroadcast|class Shapes", text)


@pytest.mark.parametrize(("lists", "extents"), [(1, 625), (32, 625), (200, 100), (1000, 25)])
def test_many_lists_of_shapes_share_the_room_on_the_stack(tmp_path, lists, extents):
    rule = "".join(f"a{number} = [x]\n" for number in range(lists)) + "y = x"
    assert f"kInlineExtents = {extents};" in generate(tmp_path, spec("Lists", rule)).read_text("utf-8")


def test_a_message_stays_text(paths):
    code = own_code(paths["Text"])
    assert r'"100% of %s%n \"quoted\" */ \\ ?\?/"' in code
    assert not re.search(r"(\\|\?\?/)$", code, re.MULTILINE)


@pytest.mark.parametrize("name", ["x", "M", "KH", "H_out", "batch", "std", "sum", "x1"])
def test_an_ordinary_name_is_kept(name):
    assert Names().take(name) == name


def test_every_helper_can_be_selected():
    source = HELPERS.read_text("utf-8")
    assert f"start here.\n\n{for_names(helper_names()).code}\n\n// The helpers end" in source


def test_the_helpers_have_the_limits_of_the_evaluator():
    constants = dict(re.findall(r"constexpr size_t (kMax\w+) = (\d+);", HELPERS.read_text("utf-8")))
    expected = {"kMaxRank": limits.RANK, "kMaxItems": limits.RULE_LIST_ITEMS, "kMaxShapes": limits.RULE_LIST_SHAPES}
    assert {name: int(value) for name, value in constants.items()} == expected
