"""The driver and its client, on inference that misbehaves in every way."""

import multiprocessing
import os
import select
import signal
from pathlib import Path

import pytest

from opgen.model.terms import Inference
from opgen.model.vocabulary import DTYPES, FORMATS
from opgen.native.answers import Accepted, Cause, Crashed, Registration, Rejected, ShapeRange
from opgen.native.compiling import compile_file
from opgen.native.session import Session, SessionError
from opgen.shapes.call import Call, TensorCase
from opgen.shapes.interface import Arity, Attribute, DeclaredTensor, Interface, Type

SOURCE = Path(__file__).with_name("misbehaving_infershape.cpp")


def tensors(*names):
    return tuple(DeclaredTensor(name, index, Arity.REQUIRED) for index, name in enumerate(names))


MISBEHAVE = Interface(tensors("x"), tensors("y"), (Attribute("mode", 0, Type.STRING), Attribute("axes", 1, Type.INTS)))
PAIRS = Interface(tensors("x", "w"), tensors("y", "z"))
COPIED = Accepted({"y": ((1,),)})


@pytest.fixture(scope="module")
def executable(tools):
    return compile_file(tools, SOURCE).executable


@pytest.fixture
def session(executable):
    with Session(executable, SOURCE, timeout=0.1) as running:
        yield running


def misbehave(session, *modes, **options):
    calls = [Call({"x": TensorCase((1,), (5,))}, {"mode": mode, "axes": (1,)}) for mode in modes]
    return session.infer_shapes("Misbehave", MISBEHAVE, calls, **options)


def line_of(comment):
    lines = SOURCE.read_text("utf-8").splitlines()
    return next((number for number, line in enumerate(lines, 1) if line.endswith(f"// {comment}")), None)


@pytest.mark.parametrize(
    ("mode", "cause", "reason"),
    [
        ("null", Cause.CRASH, "uses a null pointer"),
        ("index", Cause.CRASH, "uses an item past the end of a container"),
        ("assert", Cause.CRASH, "fails the assertion `mode.empty()`"),
        ("throw", Cause.CRASH, 'throws an exception: no "luck"'),
        ("memory", Cause.CRASH, "runs out of memory"),
        ("exit", Cause.CRASH, "calls `exit`"),
        ("_exit", Cause.CRASH, "ends the process"),
        ("recursion", Cause.CRASH, "uses an invalid address"),
        ("values", Cause.CRASH, "reads past the end of an input's values"),
        ("attribute", Cause.CRASH, "reads past the end of an attribute"),
        ("dimension", Cause.MISSING_DIMENSION, "reads dimension 3 of a shape of rank 1"),
        ("loop", Cause.HANG, "does not return"),
        ("sleep", Cause.HANG, "does not return"),
        pytest.param(
            *("divide", Cause.CRASH, "divides by zero"),
            marks=pytest.mark.skipif(os.uname().machine != "x86_64", reason="other processors give 0"),
        ),
    ],
)
def test_a_failure_has_its_reason_and_line_and_spares_the_other_calls(session, mode, cause, reason):
    before, failed, after = misbehave(session, "", mode, "")
    assert (failed.cause, failed.reason, failed.line) == (cause, reason, line_of(mode))
    assert before == after == COPIED


def test_many_crashes_in_a_large_batch(session):
    answers = misbehave(session, *(["null", *[""] * 99] * 50))
    assert [type(answer) for answer in answers] == [Crashed, *[Accepted] * 99] * 50


def test_a_call_is_not_blamed_for_the_damage_of_an_earlier_one(session):
    assert misbehave(session, "damage", "victim") == [COPIED, COPIED]


def test_printing_does_not_disturb_the_answers(session, capfd):
    assert misbehave(session, "print", "") == [COPIED, COPIED]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("mode", ["reject", "dimension, then reject"])
def test_a_rejection_has_its_messages_and_the_line_of_the_first(session, mode):
    assert misbehave(session, mode) == [Rejected(('维度 "1" is\twrong', "failed"), line_of("reject"))]


def test_no_line_is_known_without_addr2line(session, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert misbehave(session, "null") == [Crashed(Cause.CRASH, "uses a null pointer", None)]


def test_an_unset_output_differs_from_a_scalar(session):
    calls = [Call({"x": TensorCase(())}, {"mode": mode}) for mode in ("unset", "")]
    assert session.infer_shapes("Misbehave", MISBEHAVE, calls) == [Accepted({"y": (None,)}), Accepted({"y": ((),)})]


def test_the_session_notices_when_the_chip_matters(session):
    misbehave(session, "", "null")
    assert not session.has_asked_for_chip
    assert misbehave(session, "chip", chip="ascend910_93") == [Accepted({"y": ((93,),)})]
    assert session.has_asked_for_chip


@pytest.mark.parametrize(
    ("dtype", "values", "stored"),
    [
        ("int8", (-1, 2), "ff02"),
        ("uint16", (258,), "0201"),
        ("int32", (-2,), "feffffff"),
        (None, (1,), "0100000000000000"),
        ("int64", (), ""),
        ("bool", (True, False), "0100"),
        ("float16", (1.5, -1e9), "003e00fc"),
        ("bfloat16", (1.5, 1.005), "c03f813f"),
        ("float32", (2, 1e300), "000000400000807f"),
        (None, (0.5,), "0000003f"),
        ("double", (1.5,), "000000000000f83f"),
        ("complex64", (1 + 2j,), "0000803f00000040"),
    ],
)
def test_values_arrive_in_their_dtype_and_only_where_they_are_registered(session, dtype, values, stored):
    constant = TensorCase((len(values),), values, dtype=dtype)
    calls = [Call({"x": x, "w": constant}) for x in (constant, TensorCase((1,), dtype=dtype))]
    assert [answer.outputs for answer in session.infer_shapes("Bytes", PAIRS, calls)] == [
        {"y": (tuple(bytes.fromhex(stored)),), "z": ((-1,),)},
        {"y": ((-1,),), "z": ((-1,),)},
    ]


def test_tensors_and_attributes_go_by_their_position_and_private_attributes_follow(session):
    attributes = (Attribute("table", 3, Type.SHAPES), Attribute("to", 0, Type.INT), Attribute("rate", 2, Type.FLOAT))
    interface = Interface(tensors("absent", "parts", "x")[::-1], tensors("ys", "facts"), attributes)
    inputs = {"x": TensorCase((1,), format="NHWC"), "parts": (TensorCase((2, -1)), TensorCase((-2,)))}
    call = Call(inputs, {"rate": 0.75, "to": "int8", "table": ((), (8, 9))}, {"ys": 2})
    facts = (True, FORMATS["NHWC"], DTYPES["int8"], True, 3, 9, 42, True)
    assert session.infer_shapes("Layout", interface, [call]) == [Accepted({"ys": ((2, -1), (-2,)), "facts": (facts,)})]


def test_dtypes_and_ranges(session):
    smallest, largest = (Call({"x": TensorCase(shape, dtype="bfloat16")}) for shape in [(0, 3), (-1, 8)])
    assert session.infer_dtypes("First", PAIRS, [smallest]) == [Accepted({"y": ("bfloat16",), "z": (None,)})]
    assert session.infer_ranges("First", PAIRS, [(smallest, largest)]) == [
        Accepted({"y": (ShapeRange((0, 3), (-1, 8)),), "z": (None,)})
    ]


def test_registrations(session):
    assert session.registrations["Bytes"] == Registration({Inference.SHAPE}, {0}, set(), ())
    assert session.registrations["First"] == Registration({Inference.DTYPE, Inference.SHAPE_RANGE}, set(), {1}, ())
    assert session.registrations["Layout"].private_attributes == ("hidden", "flag")
    with pytest.raises(LookupError, match="no InferShape for First"):
        session.infer_shapes("First", PAIRS, [])


def test_a_crash_before_any_call_is_an_error(executable, monkeypatch):
    monkeypatch.setenv("FAIL_TO_START", "1")
    with pytest.raises(SessionError, match=r"stopped outside its inference functions \(Abort"):
        Session(executable, SOURCE)


def wait_for_ever(executable):
    with Session(executable, SOURCE, timeout=1000) as session:
        misbehave(session, "wait")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_running_when_opgen_is_stopped(executable, tmp_path, monkeypatch, stop):
    # The call opens this pipe and keeps it open, so the pipe ends when the call's process does.
    os.mkfifo(tmp_path / "pipe")
    monkeypatch.setenv("PIPE", str(tmp_path / "pipe"))
    opgen = multiprocessing.get_context("fork").Process(target=wait_for_ever, args=[executable])
    opgen.start()
    with (tmp_path / "pipe").open("rb", buffering=0) as pipe:
        os.kill(opgen.pid, stop)
        opgen.join()
        assert select.select([pipe], [], [], 30)[0]
        assert pipe.read() == b""
