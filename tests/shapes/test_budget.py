"""The limit on a shape rule's work."""

import pytest

import opgen
from opgen.base import limits

NESTED = "shapes: |\n  n = x[0] * 100000\n  y = [sum(sum(j for j in range(n)) for i in range(n))]\n"
CASE = "cases: {one: {inputs: {x: [1]}}}\n"
REFERENCE = "reference: return x\n"


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "RULE_STEPS", 200_000)
    monkeypatch.setattr(limits, "RULE_STEPS_OF_SPEC", 400_000)


@pytest.mark.parametrize("command", ["lint", "check", "render", "test"])
def test_each_command_reports_the_statement(ws, small_limits, command):
    ws.spec(NESTED + CASE)
    [finding] = ws.findings(command)
    assert (finding["rule"], finding["file"], finding["line"]) == ("limit-exceeded", "specs/scale.yaml", 12)


@pytest.mark.parametrize("rest", [REFERENCE, "cases: {one: {inputs: {x: [1]}, fails: true}}"])
def test_giving_up_is_not_taken_for_a_rejected_call(ws, small_limits, rest):
    ws.spec(NESTED + rest)
    assert "limit-exceeded" in ws.rules("test")


@pytest.mark.parametrize(
    "value",
    [
        "sum(1 for i in range(n) for j in range(n) for k in range(0))",
        "sum(sum(big) for i in big)",
        "sum(1 for i in big if -1 in big)",
        "len(broadcast([big, *[[1]] * 4000]))",
    ],
)
def test_every_kind_of_work_counts(ws, small_limits, value):
    spec = opgen.load(ws.spec(f"shapes: |\n  n = x[0]\n  big = range(n)\n  y = [{value}]"))
    with pytest.raises(opgen.OpgenError, match="limit-exceeded"):
        opgen.infer_shapes(spec, {"x": [10_000]})


def test_load_reports_a_case_that_takes_too_long(ws):
    with pytest.raises(opgen.OpgenError, match="5,000,000 steps for one call"):
        opgen.load(ws.spec("shapes: y = [sum(sum(range(99999)) for i in range(99999))]\n" + CASE))


def test_a_loop_may_index_a_long_list(ws):
    spec = opgen.load(ws.spec("shapes: |\n  v = range(x[0])\n  y = [sum(v[i] + len(v) for i in range(len(v)))]"))
    assert opgen.infer_shapes(spec, {"x": [10_000]}) == {"y": [149_995_000]}


def test_the_generated_calls_share_a_limit(ws, small_limits):
    ws.spec("shapes: |\n  assert sum(range(100000)) > 0\n  y = x\n" + REFERENCE)
    [finding] = ws.findings("test")
    assert "for all calls together" in finding["message"]


def test_the_rows_of_the_csv_share_a_limit(ws, small_limits):
    cases = ", ".join(f"c{size}: {{inputs: {{x: [{size}]}}}}" for size in range(1, 6))
    ws.spec(f"shapes: y = [len(range(100000))]\ncases: {{{cases}}}")
    [finding] = ws.findings("lint")
    assert "for all calls together" in finding["message"]
