"""Taking a pipe whole. Readers open a file several times, and in other processes, but a pipe gives each byte once."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .errors import UserError

MAX_PIPE_BYTES = 2**32

_CHUNK = 2**20
_DESCRIPTORS = ("/dev/stdin", "/dev/fd/", "/proc/self/fd/")  # in a worker, these names mean something else


class _Copies:
    """Each copy lies in a private folder under its pipe's own path, since names tell formats, splits and languages."""

    def __init__(self, cleanup: contextlib.ExitStack) -> None:
        self._cleanup = cleanup
        self._folder = ""
        self._copies: dict[Path, Path] = {}

    def of(self, pipe: Path) -> Path:
        pipe = Path(os.path.abspath(pipe))  # noqa: PTH100, which keeps `..`
        if pipe not in self._copies:
            self._folder = self._folder or self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="disrex-"))
            copy = self._folder / pipe.relative_to(pipe.anchor)
            _drain(pipe, copy)
            self._copies[pipe] = copy
        return self._copies[pipe]

    def in_users_terms(self, message: str) -> str:
        for pipe, copy in self._copies.items():
            message = message.replace(str(copy), str(pipe))
        if any(f"{pipe}, line 1:" in message and not pipe.suffix for pipe in self._copies):  # it was misread at once
            message += " (A pipe has no suffix to tell its format or compression. A file or a named pipe has.)"
        return message


_commands: list[_Copies] = []  # of the command that is running, if one is


@contextlib.contextmanager
def taking_pipes() -> Iterator[None]:
    """Within the block, `rereadable` copies a pipe when it is first asked for. The copies are deleted at the end."""
    with contextlib.ExitStack() as cleanup:
        copies = _Copies(cleanup)
        _commands.append(copies)
        cleanup.callback(_commands.pop)
        try:
            yield
        except UserError as error:
            error.args = (copies.in_users_terms(str(error)),)
            raise


def is_pipe(path: Path) -> bool:
    """Standard input, `<(...)` or a named pipe."""
    return path.is_fifo() or (str(path).startswith(_DESCRIPTORS) and path.exists() and not path.is_dir())


def rereadable(path: Path) -> Path:
    """A file with all that `path` holds, which any process may open as often as it likes: itself, or a pipe's copy."""
    if not is_pipe(path):
        return path
    if not _commands:
        raise UserError(f"{path} is a pipe, which only the disrex command takes. Save its content as a file.")
    if os.environ.get("WORLD_SIZE", "1") != "1":
        raise UserError(f"{path} is a pipe, of which each process would get a part. Save its content as a file.")
    return _commands[-1].of(path)


def _drain(pipe: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    with pipe.open("rb") as source, copy.open("wb") as target:
        while chunk := source.read(_CHUNK):
            if target.tell() + len(chunk) > MAX_PIPE_BYTES:
                raise UserError(
                    f"{pipe} gives more than {MAX_PIPE_BYTES >> 30} GiB, which is the limit for a pipe. Name a file."
                )
            target.write(chunk)
