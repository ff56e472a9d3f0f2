"""The text of generated inference: what a reviewer reads, and that any names and messages compile."""

import re
import subprocess

import pytest
from support.compiler import gcc
from support.inference import HEADER, STAND_IN, generate, precompiled

from opgen.base import limits
from opgen.base.mark import checksum
from opgen.emit.infershape import header
from opgen.emit.infershape.names import Names

WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wfloat-equal", "-Wold-style-cast", "-Werror"]
NAMES_IN_CPP = "new new_ int this EOF I NULL INT64_MAX errno linux stderr size_t int64_t _GNU_SOURCE __cplusplus std ge"
NAMES_IN_HEADER = "context opgenChecked items i j Int Known Reject Star kMaxRank kInputNames OPGEN_CHECK"
AWKWARD_NAMES = [*NAMES_IN_CPP.split(), *NAMES_IN_HEADER.split(), "高", "é", "u9ad8"]
MESSAGE = '100% of %s%n "quoted" */ \\ ??/'

RULES = {
    "Matmul": 'x: [*batch, M, K]\nw: [K, N]\nassert K % 16 == 0, "K must be a multiple of 16"\ny = [*batch, M, N]\n',
    "Copy": "y = x",
    "Rows": "x: [*rows, _]\ny = rows",
    "Branch": 'if mode == "rows":\n    y = x\nelif rank(x) + 1 > 2:\n    y = w\nelse:\n    y = []\n',
    "Lists": "".join(f"a{number} = [x]\n" for number in range(33)) + "y = x",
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
    return path.read_text("utf-8").partition("static ge::graphStatus")[2]


@pytest.mark.parametrize("standard", ["c++11", "c++17"])
def test_each_file_compiles_alone_without_warnings(paths, standard, tmp_path):
    gcc(*precompiled(tmp_path, [f"-std={standard}", *WARNINGS, f"-I{STAND_IN}"]), "-fsyntax-only", *paths.values())


def test_a_copy_is_one_statement_in_a_short_file(paths):
    text = paths["Copy"].read_text("utf-8")
    assert '    OPGEN_CHECK(WriteCopy(context, 0, context->GetRequiredInputShape(0)), "y = x");\n' in text
    assert len(text.splitlines()) < 40


def test_an_output_that_is_a_variable_is_checked_only_when_it_is_written(paths):
    code = own_code(paths["Rows"])
    assert "OPGEN_CHECK(y," not in code
    assert "OPGEN_CHECK(WriteOutput(context, 0, y)," in code


def test_each_statement_is_one_check_that_quotes_it(paths):
    assert re.findall(r"OPGEN_(?:CHECK|ASSERT)\((.*)\);", own_code(paths["Matmul"])) == [
        'Match(x, Star(&batch), &M, &K), "x: [*batch, M, K]"',
        'Match(w, &K, &N), "w: [K, N]"',
        'Modulo(K, 16) == 0, "K % 16 == 0", "K must be a multiple of 16"',
        'WriteList(context, 0, Spread(batch), M, N), "y = [*batch, M, N]"',
    ]


def test_a_condition_is_named_after_its_words(paths):
    assert re.findall(r"Bool (\w+) =", own_code(paths["Branch"])) == ["mode_is_rows", "condition"]


@pytest.mark.parametrize(("lists", "extents"), [(1, []), (32, []), (200, ["100"]), (1000, ["25"])])
def test_many_lists_of_shapes_share_the_room_on_the_stack(tmp_path, lists, extents):
    rule = "".join(f"a{number} = [x]\n" for number in range(lists)) + "y = x"
    text = generate(tmp_path, spec("Lists", rule)).read_text("utf-8")
    assert re.findall(r"#define OPGEN_INLINE_EXTENTS (\d+)", text) == extents


def test_a_message_stays_text(paths):
    code = own_code(paths["Text"])
    assert r'"100% of %s%n \"quoted\" */ \\ ?\?/"' in code
    assert not re.search(r"(\\|\?\?/)$", code, re.MULTILINE)


@pytest.mark.parametrize("name", ["x", "M", "KH", "H_out", "batch", "std", "sum", "x1"])
def test_an_ordinary_name_is_kept(name):
    assert Names().take(name) == name


@pytest.fixture
def two_versions(tmp_path, monkeypatch):
    """The inference of two ops, each in a folder with its own version of the header."""
    paths = []
    for op in ("Old", "New"):
        (tmp_path / op).mkdir()
        paths.append(generate(tmp_path / op, spec(op, RULES["Matmul"])))
        monkeypatch.setattr(header, "VERSION", header.VERSION + 1)
        header.emit.cache_clear()
    return paths


def test_two_versions_link_into_one_library_and_share_no_symbol(two_versions, tmp_path):
    gcc("-shared", "-fPIC", f"-I{STAND_IN}", *two_versions, "-o", tmp_path / "both.so")
    symbols = subprocess.check_output(["nm", "-DC", "--defined-only", tmp_path / "both.so"], text=True)
    own = re.findall(r"opgen_shapes_v(\d+)::(.*)", symbols)
    assert sorted(own) == [
        (str(header.VERSION - 2), "op_impl_register_infershape_Old"),
        (str(header.VERSION - 1), "op_impl_register_infershape_New"),
    ]


def test_a_file_does_not_compile_with_another_version(two_versions):
    old, new = two_versions
    new.with_name(HEADER).replace(old.with_name(HEADER))
    built = subprocess.run(["g++", "-fsyntax-only", f"-I{STAND_IN}", old], capture_output=True, text=True)
    first_error = next(line for line in built.stderr.splitlines() if "error" in line)
    assert "the header is from another version of opgen" in first_error


def test_the_version_stands_for_the_code():
    """Give this test the new checksum, and raise the version if the present one has been released."""
    assert (header.VERSION, checksum(header.code())) == (1, "4617dafc")


def test_the_header_has_the_limits_of_the_evaluator():
    constants = dict(re.findall(r"constexpr size_t (kMax\w+) = (\d+);", header.code()))
    expected = {"kMaxRank": limits.RANK, "kMaxItems": limits.RULE_LIST_ITEMS, "kMaxShapes": limits.RULE_LIST_SHAPES}
    assert {name: int(value) for name, value in constants.items()} == expected
