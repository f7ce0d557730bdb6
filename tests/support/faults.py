"""Commands that are killed or find the disk full. They are forked from a process that has done the slow imports."""

import multiprocessing
import os
import resource
import signal
import sys
import tempfile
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
    changes: int  # to the files in the watched folder
    output: str


def attempt(*words, watched=None, kill_at=None, room=None):
    """Run `disrex WORDS`, with no file growing beyond `room` bytes.

    It is killed just before its change number `kill_at` to the folder `watched`, so a kill does not depend on timing.
    """
    changes = _CONTEXT.RawValue("i", 0)
    with tempfile.NamedTemporaryFile() as log:
        arguments = list(map(str, words)), room, log.name, watched, kill_at, changes
        process = _CONTEXT.Process(target=_command, args=arguments)
        process.start()
        process.join(600)
        if process.is_alive():
            process.kill()
            raise TimeoutError(Path(log.name).read_text())
        return Ending(process.exitcode, changes.value, Path(log.name).read_text())


def _count_changes(folder, kill_at, changes):
    from disrex.training.checkpoints import RunWriter

    RunWriter.checkpoint_is_due = lambda _: False  # or a slower run would make more changes
    command = os.getpid()

    def hear(event, arguments):
        if os.getpid() != command:  # a forked worker
            return
        is_writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (is_writing or event in ("os.rename", "os.remove")) and str(arguments[0]).startswith(str(folder)):
            changes.value += 1
            if changes.value == kill_at:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hear)


def _command(words, room, log, watched, kill_at, changes):
    from disrex.cli.main import main

    if watched:
        _count_changes(watched, kill_at, changes)
    if room:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    with Path(log).open("w") as sys.stderr:
        sys.stdout, code = sys.stderr, 1
        try:
            code = main(words)
        except Exception:
            sys.excepthook(*sys.exc_info())
    os._exit(code)
