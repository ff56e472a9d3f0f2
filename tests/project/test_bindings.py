"""Which specs get a PyTorch binding, and what a project is told about those that do not."""

import pytest

PROJECT = "files: {binding: 'torch/{name}.cpp'}\nbinding: {namespace: my_ops}\n"
RULE = "shapes: y = x\n"
UNBOUND = RULE + "aclnn: false\n"


@pytest.fixture
def project(ws):
    ws.write("opgen.yaml", PROJECT)
    return ws


def written(ws):
    return sorted(name for name in ws.files() if name.startswith("torch/"))


def test_a_binding_and_its_header_are_written_only_if_listed(ws):
    ws.spec(RULE)
    ws.spec("op: Shift", name="shift")
    assert "torch" not in ws.run("render").stdout
    ws.write("opgen.yaml", PROJECT)
    ws.run("render", "--prune")
    assert written(ws) == ["torch/opgen_torch.h", "torch/scale.cpp"]


def test_an_op_that_can_no_longer_be_bound_leaves_orphans(project):
    project.spec(RULE)
    project.run("render")
    project.spec(UNBOUND)
    assert sorted(project.rules("check")) == ["binding-not-generated", "orphaned-output", "orphaned-output"]


@pytest.mark.parametrize("command", ["lint", "render"])
@pytest.mark.parametrize(
    ("more", "severities"),
    [
        ("", ["warning"]),
        ("skip: [binding]", []),
        ("allow: [binding-not-generated]", []),
        ("binding: {name: scale}", ["error"]),
        ("binding: {name: scale}\nallow: [binding-not-generated]", ["error"]),
    ],
)
def test_a_refusal_is_an_error_if_the_spec_asks_for_a_binding(project, command, more, severities):
    project.spec(UNBOUND + more)
    assert [finding["severity"] for finding in project.findings(command)] == severities
    assert written(project) == []


@pytest.mark.parametrize("command", ["lint", "render"])
def test_the_project_can_ignore_the_warning_but_not_the_error(project, command):
    project.write("opgen.yaml", PROJECT + "lint: {ignore: [binding-not-generated]}")
    project.spec(UNBOUND)
    assert project.rules(command) == []
    project.spec(UNBOUND + "binding: {name: scale}")
    assert project.rules(command) == ["binding-not-generated"]


@pytest.mark.parametrize(
    ("types", "more", "is_bound"),
    [
        ("aclnn", "", True),
        ("aclnn_inner", "", False),
        ("aclnn_inner", "aclnn: true", False),
        ("aclnn_exclude", "aclnn: true", False),
        ("aclnn aclnn_exclude", "", False),
        ("aclnn aclnn_exclude", "aclnn: true", True),
    ],
)
def test_a_hand_written_aclnn_function_is_not_called(project, types, more, is_bound):
    project.write("specs/CMakeLists.txt", "".join(f"add(OPTYPE scale ACLNNTYPE {each})\n" for each in types.split()))
    project.spec(RULE + more)
    assert project.rules("render") == ([] if is_bound else ["binding-not-generated"])
    assert bool(written(project)) == is_bound


@pytest.mark.parametrize(("suffix", "is_bound"), [("", True), ("Inner", False), ("Exc", False)])
def test_the_target_of_the_def_also_says_who_writes_the_function(project, suffix, is_bound):
    project.write("specs/CMakeLists.txt", f"target_sources(op_host_aclnn{suffix} PRIVATE\n  scale_def.cpp\n)")
    project.spec(RULE)
    assert project.rules("lint") == ([] if is_bound else ["binding-not-generated"])


def test_dtypes_that_are_left_out_are_named(project):
    project.spec(RULE + "signatures: {T: [float16, hifloat8]}")
    [finding] = project.findings("lint")
    assert (finding["rule"], finding["message"].split()[-1]) == ("binding-incomplete", "hifloat8")


@pytest.mark.parametrize("command", ["lint", "render"])
def test_two_ops_cannot_have_one_name(project, command):
    project.spec(RULE + "op: ScaleKV", name="a")
    project.spec(RULE + "op: ScaleKv", name="b")
    assert project.rules(command) == ["duplicate-binding"]


def test_a_variant_of_an_op_may_have_its_name(project):
    project.write("opgen.yaml", PROJECT.replace("torch/", "{spec_dir}/"))
    project.spec(RULE)
    project.spec(RULE, name="experimental/scale")
    assert project.rules("lint") == []


def test_a_template_named_binding_stays_the_teams_own(ws):
    ws.write("opgen.yaml", "files: {binding: {path: 'torch/{name}.txt', template: own.j2}}")
    ws.write("own.j2", "# {{ mark }}\n")
    ws.spec(UNBOUND)
    assert ws.rules("render") == []
    assert written(ws) == ["torch/scale.txt"]


def test_a_spec_that_turns_the_kind_on_needs_a_namespace_too(ws):
    ws.spec(RULE + "files: {binding: scale.cpp}")
    assert "namespace" in ws.findings("lint")[0]["hint"]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("files: {binding: a.cpp}", "missing-key"),
        ("binding: {prefix: npu_}", "missing-key"),
        ("binding: {namespace: my.ops}", "invalid-value"),
        ("binding: {namespace: aten}", "reserved-name"),
        ("binding: {namespace: lambda}", "reserved-name"),
        ("binding: {namespace: a, prefix: npu-}", "invalid-value"),
        ("binding: {namespace: a, macro: 'RUN()'}", "invalid-value"),
        ("binding: {namespace: a, macro: return}", "reserved-name"),
        ("""binding: {namespace: a, include: ['"a.h"']}""", "invalid-value"),
        ('binding: {namespace: a, include: "a.h\\n"}', "invalid-value"),
    ],
)
def test_settings_that_would_not_stay_text_are_refused(ws, text, rule):
    ws.spec(RULE)
    ws.write("opgen.yaml", text)
    assert [(finding["file"], finding["rule"]) for finding in ws.findings("lint")] == [("opgen.yaml", rule)]
