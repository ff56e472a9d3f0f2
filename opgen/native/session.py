"""Call the inference of a compiled file, which runs in a process of its own."""

import json
import os
import re
import signal
import socket
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from opgen.model.terms import Inference
from opgen.model.vocabulary import BUILT_IN, Vocabulary
from opgen.native.answers import Accepted, Answer, Cause, Crashed, Registration, Rejected, Result, Shape, ShapeRange
from opgen.native.requests import RequestWriter, hex_word
from opgen.native.source_lines import SourceLines
from opgen.shapes.call import Call
from opgen.shapes.interface import Interface

DEFAULT_CHIP = "ascend910b"
DEFAULT_TIMEOUT = 0.5  # seconds of CPU for one call; inference takes microseconds
_START_TIMEOUT = 20  # seconds


class SessionError(Exception):
    """The program failed outside any call, as when the constructor of a global variable crashes."""


class Session:
    """A running program. Close it, or use it in a `with` statement.

    Each method takes a batch of calls, and gives an answer to each. A batch costs a process, and so does a crash.
    In `interface`, each `index` is the position in the prototype. `chip` is opgen's name for one.
    """

    def __init__(
        self, executable: Path, source: Path, vocabulary: Vocabulary = BUILT_IN, timeout: float = DEFAULT_TIMEOUT
    ) -> None:
        self.has_asked_for_chip = False  # until it has, the answers so far hold for every chip
        self._vocabulary = vocabulary
        self._lines = SourceLines(executable, source)
        with ExitStack() as resources:
            resources.callback(self._lines.close)
            self._start(executable, timeout, resources)
            self.registrations: Mapping[str, Registration] = {
                op: _registration(fields) for op, fields in self._receive().items()
            }
            self._socket.settimeout(None)  # from here on, the driver keeps the time
            self._resources = resources.pop_all()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def infer_shapes(
        self, op: str, interface: Interface, calls: Sequence[Call], chip: str = DEFAULT_CHIP
    ) -> list[Answer[Shape]]:
        return self._infer(Inference.SHAPE, op, interface, [(call, call) for call in calls], chip, _shape)

    def infer_dtypes(
        self, op: str, interface: Interface, calls: Sequence[Call], chip: str = DEFAULT_CHIP
    ) -> list[Answer[str]]:
        return self._infer(Inference.DTYPE, op, interface, [(call, call) for call in calls], chip, self._dtype)

    def infer_ranges(
        self, op: str, interface: Interface, bounds: Sequence[tuple[Call, Call]], chip: str = DEFAULT_CHIP
    ) -> list[Answer[ShapeRange]]:
        """Each pair is a call with the smallest shapes, and one with the largest. All else comes from the first."""
        return self._infer(Inference.SHAPE_RANGE, op, interface, bounds, chip, _range)

    def _start(self, executable: Path, timeout: float, resources: ExitStack) -> None:
        # The user's code may use the standard streams, so requests and answers have a channel of their own.
        self._socket, drivers_end = socket.socketpair()
        resources.enter_context(self._socket)
        self._socket.settimeout(_START_TIMEOUT)
        self._replies = resources.enter_context(self._socket.makefile("r", encoding="utf-8", errors="replace"))
        with drivers_end, TemporaryFile("a+b") as printed:
            self._process = subprocess.Popen(
                [executable.absolute(), str(drivers_end.fileno()), str(timeout)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=printed,
                pass_fds=[drivers_end.fileno()],
                start_new_session=True,
            )
        resources.callback(self._stop)

    def _stop(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def _infer(
        self,
        function: Inference,
        op: str,
        interface: Interface,
        bounds: Sequence[tuple[Call, Call]],
        chip: str,
        read_result: Callable[[Any], Result],
    ) -> list[Answer[Result]]:
        if op not in self.registrations or function not in self.registrations[op].functions:
            raise LookupError(f"the file registers no {function.value} for {op}")
        writer = RequestWriter(interface, self._vocabulary)
        heading = f"{function.value} {hex_word(op.encode())} {hex_word(_soc_version(chip).encode())} {len(bounds)}\n"
        requests = "".join(writer.line(call, largest) for call, largest in bounds)
        with suppress(ConnectionError):  # `_receive` says why
            self._socket.sendall((heading + requests).encode())

        answers: list[Answer[Result]] = []
        for call, _ in bounds:
            reply = self._receive()
            self.has_asked_for_chip |= reply["asked_for_chip"]
            if "outputs" in reply:
                results = tuple(None if each is None else read_result(each) for each in reply["outputs"])
                outputs = {name: results[part] for name, part in writer.output_slices(call).items()}
                if "cause" in reply:
                    answers.append(self._failure(reply, Accepted(outputs)))
                else:
                    answers.append(Accepted(outputs, _messages(reply)))
            else:
                answers.append(self._failure(reply))
        return answers

    def _failure(self, reply: Mapping[str, Any], accepted: Accepted[Any] | None = None) -> Rejected | Crashed:
        line = self._lines.innermost(reply["stack"])
        if "messages" in reply:
            return Rejected(_messages(reply), line)
        printed = reply.get("printed", "")
        reason = reply["reason"]
        if assertion := re.search(r"Assertion [`'](.*)' failed", printed):
            is_index = re.fullmatch(r"__\w+ <=? (this->)?size\(\)|!(this->)?empty\(\)", assertion[1])
            reason = "uses an item past the end of a container" if is_index else f"fails the assertion `{assertion[1]}`"
        return Crashed(Cause(reply["cause"]), reason, line, printed, accepted)

    def _receive(self) -> Any:
        try:
            line = self._replies.readline()
        except TimeoutError:
            raise SessionError(f"the compiled file did not start within {_START_TIMEOUT} seconds") from None
        except ConnectionError:
            line = ""
        if not line:
            self._stop()
            status = self._process.returncode
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise SessionError(f"the compiled file stopped outside its inference functions ({how})")
        return json.loads(line)

    def _dtype(self, number: int) -> str:
        return self._vocabulary.dtype_names.get(number, f"dtype {number}")


def _registration(fields: Mapping[str, Any]) -> Registration:
    return Registration(
        functions=frozenset(map(Inference, fields["functions"])),
        value_inputs=frozenset(fields["value_inputs"]),
        computed_outputs=frozenset(fields["computed_outputs"]),
        private_attributes=tuple(fields["private_attributes"]),
    )


def _messages(reply: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(message.strip() for message in reply["messages"])


def _shape(dimensions: list[int]) -> Shape:
    return tuple(dimensions)


def _range(bounds: list[list[int]]) -> ShapeRange:
    return ShapeRange(*map(_shape, bounds))


def _soc_version(chip: str) -> str:
    """The chip as CANN's platform info spells it: Ascend910B, Ascend610Lite, KirinX90, MC62CM12A."""
    return re.sub("ASCEND|KIRIN|LITE", lambda word: word[0].capitalize(), chip.upper())
