"""Test each spec in a process of its own, so that its code cannot stop the run or disturb another spec."""

import signal
import sys
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path

import numpy as np

from opgen.base.findings import Finding, OpgenError
from opgen.base.workers import usable_cores
from opgen.project.layout import Project
from opgen.project.settings import project_of
from opgen.project.sources import load_spec
from opgen.run import pytorch
from opgen.run.case_text import case_text
from opgen.run.module import ReferenceModule
from opgen.run.tester import SpecResult, run_tests
from opgen.run.worker import Worker

_SECONDS_BETWEEN_LOOKS = 0.1


@dataclass(frozen=True)
class Options:
    allow_torch: bool
    calls: int | None
    seed: int
    timeout: float  # seconds for one run of a spec's code


@dataclass(frozen=True)
class Outcome:
    result: SpecResult | OpgenError  # the error says why the spec could not be tested to its end
    printed: str = ""  # by the spec's code
    was_stopped: bool = False  # its code exited, crashed or hung


def run_specs(paths: Sequence[Path], project: Project, options: Options) -> Generator[Outcome, None, None]:
    """An outcome for each spec, in order. Closing the generator ends the processes that still run."""
    waiting = deque(enumerate(paths))
    active: dict[int, _SpecRun] = {}
    finished: dict[int, Outcome] = {}
    try:
        for turn in range(len(paths)):
            while turn not in finished:
                if waiting and len(active) < usable_cores():
                    index, path = waiting.popleft()
                    try:
                        active[index] = _SpecRun(path, project, options)
                    except OpgenError as error:
                        finished[index] = Outcome(error)
                    continue
                wait([run.worker.process.sentinel for run in active.values()], _SECONDS_BETWEEN_LOOKS)
                for index in [index for index, run in active.items() if run.is_over()]:
                    finished[index] = active.pop(index).finish()
            yield finished.pop(turn)
    finally:
        for run in active.values():
            run.worker.close()


class _SpecRun:
    def __init__(self, path: Path, project: Project, options: Options) -> None:
        self._definition = load_spec(path, project_of(path, project))
        self._timeout = options.timeout
        if options.allow_torch and self._definition.testing.torch is not None:
            pytorch.import_problem()  # imports it here, once for all workers
        self.worker = Worker(partial(_test, path, project, options))

    def is_over(self) -> bool:
        return not self.worker.process.is_alive() or self.worker.journal.seconds_running > self._timeout

    def finish(self) -> Outcome:
        with closing(self.worker) as worker:
            status = worker.process.exitcode
            if status is None:
                worker.abort()
            if result := worker.result():
                return Outcome(result, worker.printed())
            return Outcome(OpgenError(self._failure(status)), worker.printed(), was_stopped=True)

    def _failure(self, status: int | None) -> Finding:
        definition, journal = self._definition, self.worker.journal
        event, hints = self._describe(status)
        entry = journal.last_entry()
        if entry is None:
            return Finding("kernel-error", definition.locate(()), f"the test of this spec {event}", "; ".join(hints))
        subject = "the reference" if entry.key == "reference" else f"'{entry.key}'"
        if status is not None and not journal.is_running:
            subject = f"after {subject} ran, the test"
        module = ReferenceModule(definition)
        place = module.place_of_lines(self.worker.stack_lines(module.file_name), entry.key)
        hints.append(f"to keep this call, paste it under 'cases':  {case_text(definition, entry.call)}")
        rule = "torch-error" if entry.key == "torch" else "kernel-error"
        return Finding(rule, place or definition.locate((entry.key,)), f"{subject} {event}", "; ".join(hints))

    def _describe(self, status: int | None) -> tuple[str, list[str]]:
        """What happened to the process, and advice. It has no exit status if it ran out of time."""
        if status is None:
            return f"did not finish within {self._timeout:g} s", ["if it is only slow, use a larger --timeout"]
        if status >= 0:
            return f"exited with status {status}", []
        if status == -signal.SIGKILL:
            return "was killed, perhaps because memory ran out", []
        return f"crashed with signal {-status} ({signal.strsignal(-status)})", []


def _test(path: Path, project: Project, options: Options) -> SpecResult | OpgenError:
    """This runs in the worker."""
    np.seterr(all="ignore")
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # a pool of threads does not survive a fork, and other workers need the cores
    try:
        return run_tests(path, project, allow_torch=options.allow_torch, calls=options.calls, seed=options.seed)
    except OpgenError as error:
        return error
