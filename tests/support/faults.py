"""Commands that are killed or find the disk full. They are forked from a process that has done the slow imports."""

import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "disrex.training.whole_run",
        "disrex.extraction.extracting",
        "transformers.models.bert.modeling_bert",
        "sklearn.manifold",
    ]
)


class Ending(NamedTuple):
    code: int
    seconds: float
    output: str


def attempt(*words, kill_after=None, room=None):
    """Run `disrex WORDS`, for at most `kill_after` seconds, and with no file growing beyond `room` bytes."""
    with tempfile.NamedTemporaryFile() as log:
        process = _CONTEXT.Process(target=_command, args=(list(map(str, words)), room, log.name))
        process.start()
        started = time.monotonic()
        process.join(kill_after or 600)
        if process.is_alive():
            os.kill(process.pid, signal.SIGKILL)
            process.join()
        return Ending(process.exitcode, time.monotonic() - started, Path(log.name).read_text())


def _command(words, room, log):
    from disrex.cli.main import main

    if room:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    with Path(log).open("w") as sys.stderr:
        sys.stdout, code = sys.stderr, 1
        try:
            code = main(words)
        except Exception:
            sys.excepthook(*sys.exc_info())
    os._exit(code)
