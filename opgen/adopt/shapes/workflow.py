"""Add a rule to each of many specs, and say what became of the hand-written files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from opgen.adopt import Console
from opgen.adopt.shapes.takeover import Outcome, ShapeJob, Takeover, Verdict
from opgen.base import files
from opgen.base.findings import Finding, OpgenError
from opgen.base.words import count
from opgen.base.workers import mapped

_COUNTED = {
    Verdict.NO_RULE: "not translated",
    Verdict.NO_FUNCTION: "without a hand-written InferShape",
    Verdict.HAS_RULE: "with a rule already",
    Verdict.SECOND_DEF: "left to another spec of the same op",
}


@dataclass
class ShapeLog:
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    warnings: list[Finding] = field(default_factory=list)
    replaced: set[Path] = field(default_factory=set)  # hand-written files

    def summary(self) -> str:
        replacing, beside = self.verdicts[Verdict.REPLACES], self.verdicts[Verdict.SKIPS]
        rules = f"{count(replacing + beside, 'shape rule')} added"
        if replacing or beside:
            rules += f" ({count(replacing, 'file')} to replace, {beside:,} to keep)"
        others = [
            f"{count(self.verdicts[verdict], 'spec')} {words}"
            for verdict, words in _COUNTED.items()
            if self.verdicts[verdict]
        ]
        return ", ".join([rules, *others])


def import_shapes(takeover: Takeover, jobs: Sequence[ShapeJob], console: Console) -> ShapeLog:
    log = ShapeLog()
    try:
        for job, outcome in zip(jobs, mapped(takeover.run, jobs, slow=True), strict=True):
            try:
                _carry_out(job, outcome, log, console)
            except OpgenError as error:
                console.report(error.findings)
    finally:
        console.report(log.warnings)
    return log


def _carry_out(job: ShapeJob, outcome: Outcome, log: ShapeLog, console: Console) -> None:
    if outcome.verdict is Verdict.FAILED:
        raise OpgenError(*outcome.findings)
    if outcome.source in log.replaced:  # only one spec can write the file
        outcome = Outcome(Verdict.SECOND_DEF)
    if outcome.text:
        path = files.real(job.spec)
        files.write({path: outcome.text}, expected={path: outcome.old_text})
        if job.origin is None:  # a new spec has been named already
            console.say(f"added a shape rule to {job.spec}")
    if outcome.verdict is Verdict.REPLACES and outcome.source:
        log.replaced.add(outcome.source)
    log.verdicts[outcome.verdict] += 1
    log.warnings += outcome.findings
