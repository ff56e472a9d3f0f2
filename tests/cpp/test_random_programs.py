"""The reader computes what g++ computes, or refuses. Set OPGEN_PROGRAM_SEEDS to `first:last` for a longer search."""

import os

from support.programs import Program
from support.snippets import gcc_results, reader_result

SEEDS = range(*map(int, os.environ.get("OPGEN_PROGRAM_SEEDS", "0:30").split(":")))


def test_random_programs_are_read_as_gcc_reads_them(ws, compiled):
    programs = [Program(seed).text() for seed in SEEDS]
    refusals = {}
    for seed, program, expected in zip(SEEDS, programs, gcc_results(programs, ws, compiled), strict=True):
        result = reader_result(program)
        if isinstance(result, str):
            refusals[seed] = result
        else:
            assert result == expected, f"seed {seed}:\n{program}"
    assert len(refusals) <= len(SEEDS) / 3, refusals
