"""Writing folders and files so that a killed job leaves earlier results whole."""

import contextlib
import glob
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from .earlier import differs, keep_file
from .errors import UserError
from .formats import FolderKind, kind_at

WORKSPACE = ".disrex-partial"
_DATABASE_START = b"SQLite format 3\0"


class Output:
    """A claimed output folder. `scratch` is for working files, and is deleted when the claim ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.scratch = folder / WORKSPACE / "scratch"

    @contextlib.contextmanager
    def staging(self, *, keep_earlier: bool = False) -> Iterator[Path]:
        """Yield an empty folder; if the block succeeds, each file in it atomically replaces its namesake.

        Deeper files move first, so a file at the top never names data that has not arrived. `keep_earlier` is for a
        folder whose files are each a result: a namesake that differs is kept beside the new one.
        """
        staged = self.scratch / "staged"
        staged.mkdir()
        try:
            yield staged
            files = sorted((path for path in staged.rglob("*") if path.is_file()), key=lambda p: (-len(p.parts), p))
            for file in files:
                _sync(file)
                file.chmod(staged.stat().st_mode & 0o666)  # by the user's umask: safetensors writes for the owner alone
            for file in files:
                target = self.folder / file.relative_to(staged)
                target.parent.mkdir(parents=True, exist_ok=True)
                if keep_earlier and differs(target, file):
                    keep_file(target)
                file.replace(target)
        finally:
            shutil.rmtree(staged)


@contextlib.contextmanager
def claim(folder: Path, kind: FolderKind) -> Iterator[Output]:
    """Take a folder that is new, empty or already of this kind, and keep other jobs out of it."""
    workspace = folder / WORKSPACE
    existed = folder.exists()
    if kind.is_at(folder):
        kind.read(folder)
    elif existed and (kind_at(folder) or not folder.is_dir() or (any(folder.iterdir()) and not workspace.exists())):
        raise UserError(f"{folder} exists and is not a disrex {kind.name}. Choose a new or empty folder.")
    lock = take_lock(workspace, folder)
    try:
        with lock:
            output = Output(folder)
            shutil.rmtree(output.scratch, ignore_errors=True)
            output.scratch.mkdir()
            yield output
    finally:
        shutil.rmtree(workspace, ignore_errors=True)
        if not existed and not any(folder.iterdir()):
            folder.rmdir()


def take_lock(workspace: Path, output: Path) -> contextlib.AbstractContextManager[object]:
    """Make an output's workspace, unless another job is at work in it. Leaving the result's block frees it again."""
    workspace.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(workspace / "lock").acquire(timeout=0)
    except Timeout:
        raise UserError(f"Another disrex job is writing to {output}.") from None


def check_output(path: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Before the slow work, refuse a file that cannot be written, or that is needed where it stands."""
    _refuse_folder(path)
    parent = next(folder for folder in path.absolute().parents if folder.exists())
    if not path.exists() and not os.access(parent, os.W_OK | os.X_OK):
        raise UserError(f"{path} cannot be written, since {parent} is no folder that you may write to.")
    if not path.is_file():
        return
    if any(Path(name).resolve() == path.resolve() for name in inputs):
        raise UserError(f"{path} is also an input. Choose another file to write.")
    kind = kind_at(path.parent)
    if kind and path.name in (kind.record_file, "README.md", *kind.read(path.parent)["files"]):
        raise UserError(f"{path} is a part of a {kind.name}. Choose another file to write.")
    with path.open("rb") as file:
        if file.read(len(_DATABASE_START)) == _DATABASE_START:  # moving one that is open can damage it
            raise UserError(f"{path} is a database, and may hold people's work. Choose another file to write.")


@contextlib.contextmanager
def replacing(path: Path, *, keep_earlier: bool = False) -> Iterator[Path]:
    """Yield a path beside `path`; if the block succeeds, the file written there atomically takes its place.

    `keep_earlier` is for results, as against caches: a file that differs from the new one is kept beside it.
    """
    _refuse_folder(path)
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
        yield path
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{os.getpid()}-{target.name}")
    if keep_earlier:
        _delete_abandoned(target)
    try:
        yield partial
        _sync(partial)
        if target.exists():
            shutil.copymode(target, partial)  # a private file stays private
        if keep_earlier and differs(target, partial):
            keep_file(target)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file.")


def _delete_abandoned(target: Path) -> None:
    """The partial files of jobs that were killed."""
    for partial in target.parent.glob(f".partial-[0-9]*-{glob.escape(target.name)}"):
        _, process, name = partial.name.split("-", 2)
        if name == target.name and not psutil.pid_exists(int(process)):
            partial.unlink(missing_ok=True)


def _sync(file: Path) -> None:
    with file.open("r+b") as written:
        os.fsync(written.fileno())
