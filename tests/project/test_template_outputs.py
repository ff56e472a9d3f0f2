"""What a team's templates see, how their text is escaped, and their files for JSON and for each chip."""

import ast
import csv
import io
import json
import re
import subprocess

import pytest
import yaml
from support.compiler import gcc
from support.workspace import ROOT

import opgen

TEXT = 'Adds "a" \'b\' */ --> ]] ${HOME} `x` 加 """\n#[[ boom() \\\nboom(); \\'
BRIEF = f"brief: {json.dumps(TEXT)}"
TWO_CHIPS = "aicore: [{socs: [ascend910b, ascend950]}]"


def project(ws, path, template, changes=""):
    ws.write("opgen.yaml", f"files:\n  own: {{path: '{path}', template: own.j2}}\n")
    ws.write("own.j2", template)
    ws.spec(changes)


def rendered(ws, path, template, changes=BRIEF):
    project(ws, path, template, changes)
    return opgen.render(opgen.load(ws.root / "specs/scale.yaml"))[path]


def seen(ws, expression, changes):
    return json.loads(rendered(ws, "x.json", f'["{{{{ mark }}}}", {{{{ {expression} | tojson }}}}]', changes))[1]


def test_text_stays_text_in_python(ws):
    template = """# {{ mark }}
{% macro note(text) %}# {{ text | upper }}{% endmacro %}
{{ note(brief) }}
{{ brief | comment }}
["{{ brief }}", '{{ brief | trim }}', \"""{{ brief.strip() }}\""", "{{ '' ~ brief }}", {{ brief | quoted }}]
# {{ brief | escape }}
"""
    assert ast.literal_eval(rendered(ws, "x.py", template)) == [TEXT] * 5


@pytest.mark.parametrize("value", ["brief[0:]", "brief | replace('?', ' ')", "brief.replace('?', ' ').split('?')[0]"])
def test_reshaped_text_is_still_escaped(ws, value):
    assert ast.literal_eval(rendered(ws, "x.py", f'# {{{{ mark }}}}\n"{{{{ {value} }}}}"')) == TEXT


def test_text_stays_text_in_cpp(ws):
    template = """// {{ mark }}
/* {{ brief }} {{ [brief] }} */
#include <cstdio>
// {{ brief }}
int main() { std::printf("%c%s%s", '"', "{{ brief }}", {{ brief | quoted }}); }
"""
    gcc(ws.write("x.cpp", rendered(ws, "x.cpp", template)), "-Wall", "-Werror", "-o", ws.root / "x")
    assert subprocess.check_output([ws.root / "x"]).decode() == '"' + TEXT * 2


def test_text_stays_text_in_a_shell_script(ws):
    script = rendered(ws, "x.sh", "# {{ mark }}\n# {{ brief }}\nprintf %s $# \"{{ brief }}\" '{{ brief }}'\n")
    assert subprocess.check_output(["sh", "-e", ws.write("x.sh", script)]).decode() == "0" + TEXT * 2


def test_text_stays_text_in_cmake(ws):
    template = '# {{ mark }}\n# {{ brief }}\nset(A "{{ brief }}")\n'
    text = rendered(ws, "CMakeLists.txt", template, 'brief: "a ${B}\\n#[[ \\"c\\"\\nd()"')
    assert text.split("\n")[1:] == ["# a ${B}", '# [[ "c"', "# d()", r'set(A "a \${B}\n#[[ \"c\"\nd()")', ""]


def test_text_stays_text_in_data_files(ws):
    assert json.loads(rendered(ws, "x.json", '{"m": "{{ mark }}", "b": "{{ brief }}"}'))["b"] == TEXT
    assert yaml.safe_load(rendered(ws, "x.yml", '# {{ mark }}\n# {{ brief }}\nb: "{{ brief }}"')) == {"b": TEXT}
    table = rendered(ws, "x.csv", 'remark,a,b\n{{ mark }},"{{ brief }}",{{ brief | quoted }}\n')
    assert list(csv.reader(io.StringIO(table)))[1][1:] == [TEXT, TEXT]
    page = rendered(ws, "x.md", "<!-- {{ mark }} -->\n<!-- {{ brief }} -->\n{{ brief | markdown }}")
    assert page.count("-->") == 2


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (r"""# {{ brief | replace("\n", "\n# ") }}""", '# a"\n# b'),
        (r'''"{{ brief | replace('"', '\\"') | replace("\n", " ") }}"''', r'"a\" b"'),
        ('''"{{ ["x", "y"] | join('", "') }}"''', '"x", "y"'),
        ("# {{ brief | safe }}", '# a"\nb'),
        ("{{ brief }}", 'a"\nb'),
    ],
)
def test_a_templates_own_escaping_is_kept(ws, line, text):
    assert rendered(ws, "x.cmake", "# {{ mark }}\n" + line, r'brief: "a\"\nb"').partition("\n")[2] == text


def test_a_key_may_have_the_name_of_a_method(ws):
    expression = "[docs.outputs.values, docs.outputs.values() | list, docs.inputs.values is defined]"
    assert seen(ws, expression, "outputs: {values: {dtype: T, doc: Top.}}") == ["Top.", ["Top."], False]


@pytest.mark.parametrize("value", ["docs.inputs.items", "name.upper", "[name.upper]", "op.socs | map('upper')", "soc"])
def test_what_is_not_data_is_not_written(ws, value):
    project(ws, "x.cmake", f"# {{{{ mark }}}}\n{{{{ {value} }}}}\n")
    [finding] = ws.findings("render")
    assert (finding["rule"], finding["line"]) == ("invalid-template", 2)


def test_cases_have_the_shapes_and_dtypes_of_their_outputs(ws):
    changes = """
signatures: {T: [float16, float32]}
inputs: {x: T, bias: {dtype: T, param_type: optional}}
outputs: {y: T}
shapes: "x: [n, _]\\ny = [n]"
cases:
  wide: {inputs: {x: {shape: [2, 3], dtype: float32}}}
  unknown: {inputs: {x: [-1, 3]}}
  wrong: {inputs: {x: [2]}, fails: true}
"""
    wide, unknown, wrong = seen(ws, "cases", changes)
    assert wide["inputs"] == {"x": {"shape": [2, 3], "dtype": "float32", "format": "ND"}, "bias": None}
    assert wide["outputs"] == {"y": {"shape": [2], "dtype": "float32", "format": "ND"}}
    assert unknown["outputs"]["y"]["shape"] == [-1]
    assert wrong["outputs"] == {"y": {"dtype": "float16", "format": "ND"}}
    assert [case["runnable"] for case in (wide, unknown, wrong)] == [True, False, False]
    assert seen(ws, "shapes", changes) == "x: [n, _]\ny = [n]"


def test_values_that_json_lacks_are_text(ws):
    changes = "cases: {odd: {inputs: {x: {value: [0.5, .nan, -.inf]}}}}"
    assert seen(ws, "cases[0].inputs.x.value", changes) == [0.5, "nan", "-inf"]


def test_an_attribute_that_binds_a_dtype_decides_the_outputs(ws):
    changes = """
signatures: {T: [float16], U: [float16, int32]}
inputs: {x: T}
outputs: {y: U}
attrs: {to: {type: dtype, binds: U}}
cases: {one: {inputs: {x: [2]}, attrs: {to: int32}}}
"""
    assert seen(ws, "[binds, cases[0].attrs.to, cases[0].outputs.y.dtype]", changes) == [{"to": ["y"]}, 3, "int32"]


@pytest.mark.parametrize(
    "template",
    [
        '{"a": "{{ mark }}"}',
        '[{"a": {"b": "{{ mark }}", "c": 1}}]',
        '# {{ mark }}\n[\n {"a": 1}]',
        "# {{ mark }}\n{}",
    ],
)
def test_a_json_output_is_valid_and_recognised(ws, template):
    project(ws, "out/{name}.json", template)
    ws.write("out/scale.json", "# Generated by opgen from specs/scale.yaml. Do not edit.\n{}")
    ws.run("render")
    assert json.loads(ws.read("out/scale.json"))
    ws.spec("skip: [own]")
    assert ws.rules("check") == ["orphaned-output"]


@pytest.mark.parametrize("template", ['{"a": 1}', '{"a": "{{ mark }}",}', '["{{ mark }}", NaN]', "# {{ mark }}\n[1]"])
def test_json_that_is_invalid_or_has_no_mark_is_refused(ws, template):
    project(ws, "out/{name}.json", template)
    assert ws.rules("render") == ["invalid-template"]


@pytest.mark.parametrize("own_files", ["", "files: {own: '{soc}.cmake'}"])
def test_each_chip_has_a_file_until_it_is_removed(ws, own_files):
    project(ws, "out/{soc}/{name}.cmake", "# {{ mark }}\n{{ soc }}", f"{TWO_CHIPS}\n{own_files}")
    ws.run("render")
    path = "specs/{}.cmake" if own_files else "out/{}/scale.cmake"
    for soc in ("ascend910b", "ascend950"):
        assert ws.read(path.format(soc)).endswith(f"\n{soc}")
    assert ws.rules("check") == []
    ws.spec(own_files)
    assert ws.run("render", "--prune").stdout == f"deleted {path.format('ascend950')}\n"


def test_a_chip_gets_only_its_own_cases(ws):
    changes = """
signatures: {T: [float16]}
inputs: {x: T}
outputs: {y: T}
aicore: [{socs: [ascend910b]}, {socs: [ascend950], signatures: {T: [float32]}}]
cases: {any: {inputs: {x: [2]}}, single: {inputs: {x: {shape: [2], dtype: float32}}}}
"""
    project(ws, "{soc}.txt", "# {{ mark }}\n{{ cases | join(' ', 'outputs.y.dtype') }}", changes)
    texts = opgen.render(opgen.load(ws.root / "specs/scale.yaml"))
    assert {path: text.split("\n")[1] for path, text in texts.items()} == {
        "ascend910b.txt": "float16",
        "ascend950.txt": "float32 float32",
    }


def test_two_specs_cannot_share_a_chips_file(ws):
    project(ws, "{soc}.txt", "# {{ mark }}\n")
    ws.run("render")
    ws.spec("op: Shift", name="shift")
    assert ws.rules("render", "specs/shift.yaml") == ["output-clash"]


@pytest.mark.parametrize("own_files", ["{own: one.txt}", "{def: '{soc}.cpp'}"])
def test_a_specs_own_path_has_soc_only_where_it_is_needed(ws, own_files):
    project(ws, "{soc}.txt", "# {{ mark }}\n", f"{TWO_CHIPS}\nfiles: {own_files}")
    assert ws.rules("render") == ["invalid-value"]


def test_a_built_in_kind_has_no_file_for_each_chip(ws):
    ws.write("opgen.yaml", "files: {def: '{soc}/{name}.cpp'}")
    assert ws.rules("render") == ["invalid-value"]


EXAMPLE_HEADER = """
#include <cstdio>
#include <vector>
enum aclDataType { ACL_FLOAT, ACL_FLOAT16 };
struct aclTensor { std::vector<int64_t> shape; aclDataType dtype; };
struct Tensor : aclTensor {
    Tensor(std::vector<int64_t> shape, aclDataType dtype) : aclTensor{shape, dtype} {}
    operator aclTensor *() { return this; }
};
int Launch(int (*run)(void *, uint64_t, aclOpExecutor *, void *), uint64_t size, aclOpExecutor *executor)
{ return run(nullptr, size, executor, nullptr); }
int aclnnRowSumGetWorkspaceSize(
    const aclTensor *x, const aclTensor *mask, double factor, const aclTensor *out, uint64_t *, aclOpExecutor **)
{ std::printf("%d %d %g %d", int(x->shape[1]), !mask, factor, int(out->shape[0])); return 0; }
int aclnnRowSum(void *, uint64_t, aclOpExecutor *, void *) { std::printf(" ran"); return 0; }
"""


def test_the_manuals_example_compiles_and_passes_the_case(ws):
    page = (ROOT / "docs/templates.md").read_text("utf-8")
    for name, text in re.findall(r"^```\w+\n# (\S+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[:3]:
        ws.write(name, text)
    ws.run("render")
    ws.write("examples/aclnn_row_sum.h", "#include <cstdint>\nstruct aclOpExecutor;\n")
    ws.write("examples/example.h", EXAMPLE_HEADER)
    gcc(ws.root / "examples/test_aclnn_row_sum.cpp", "-Wall", "-Werror", "-o", ws.root / "example")
    assert subprocess.check_output([ws.root / "example"]) == b"8 1 0.5 4 ran"
