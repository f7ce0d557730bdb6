"""Parsing a PDF, a Word file or a web page in a helper process, whose memory and time are bounded.

A small file of these kinds can unpack to gigabytes, keep its parser busy for hours, or crash it.
"""

import atexit
import contextlib
import functools
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from ...common.errors import UserError
from ...common.files import open_bytes
from .pieces import Piece

Result = TypeVar("Result")

MIB = 2**20

_MEMORY = 1024 * MIB  # beside two copies of the file
_SECONDS = 20  # of the processor, for a file of any size
_START = "import sys; sys.path[:] = sys.argv[1:]; from {module} import serve; serve()"


class Limits(NamedTuple):
    size: int  # bytes, decompressed
    seconds_a_mib: float


def parse_confined(parse: Callable[[bytes], Result], piece: Piece, limits: Limits) -> Result:
    """`parse` of the file's content. It raises a UserError that says, after the file's name, what is wrong."""
    with open_bytes(piece.path) as file:
        content = file.read(limits.size + 1)
    piece.file.check_unchanged()
    if len(content) > limits.size:
        raise UserError(f"{piece.path} is larger than {limits.size // MIB} MiB, which is the limit. Divide it.")
    seconds = _SECONDS + limits.seconds_a_mib * len(content) / MIB
    try:
        answer = _helper(os.getpid()).ask((parse, content, _MEMORY + 2 * len(content), seconds))
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        answer = MemoryError()
    if isinstance(answer, MemoryError):
        raise UserError(
            f"{piece.path} is damaged, or takes more to read than the limits of {_MEMORY // MIB:,} MiB of memory and "
            f"{seconds:.0f} seconds. Save it again, or divide it."
        )
    if isinstance(answer, ImportError):
        raise answer
    if isinstance(answer, UserError):
        raise UserError(f"{piece.path} {answer}")
    return answer


class _Helper:
    """It serves file after file, since a start costs more than most of them."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        atexit.register(self._stop)

    def ask(self, request: object) -> Any:
        with self._lock:
            if self._process is None:
                command = [sys.executable, "-c", _START.format(module=__name__), *sys.path]
                self._process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
                )
            assert self._process.stdin and self._process.stdout
            try:
                pickle.dump(request, self._process.stdin)
                self._process.stdin.flush()
                return pickle.load(self._process.stdout)
            except BaseException:
                self._stop()
                raise

    def _stop(self) -> None:
        if self._process:
            with contextlib.suppress(BrokenPipeError), self._process as process:
                process.kill()
            self._process = None


@functools.cache
def _helper(process: int) -> _Helper:
    """A forked worker must not share its parent's."""
    return _Helper()


def serve() -> None:
    """The helper's life. It ends when the process that asks does."""
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            parse, content, memory, seconds = pickle.load(sys.stdin.buffer)
            _confine(memory, seconds)
            answer = _answer(parse, content)
            _confine(sys.maxsize, 0)
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    os._exit(0)  # nobody is left to take what it has not written


def _answer(parse: Callable[[bytes], object], content: bytes) -> object:
    try:
        return parse(content)
    except (UserError, MemoryError, ImportError) as error:
        return error
    except Exception as error:  # a parser meets damage with errors of any type
        return UserError(f"is damaged, or not in the format that it seems to have: {error}")


def _confine(memory: int, seconds: float) -> None:
    if sys.platform == "linux":  # the others have no such limits, or ignore them
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (memory if most < 0 else min(memory, most), most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.setitimer(signal.ITIMER_PROF, seconds)  # its signal ends the process
