"""Keep a spec's code from disturbing what opgen prints."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import numpy as np

_STDOUT, _STDERR = 1, 2


@contextmanager
def isolated() -> Iterator[None]:
    """Drop warnings, and send prints to standard error, even those of compiled code. This is not a sandbox."""
    stdout = sys.stdout
    stdout.flush()
    saved = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr), warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            yield
    finally:
        stdout.flush()
        os.dup2(saved, _STDOUT)
        os.close(saved)
