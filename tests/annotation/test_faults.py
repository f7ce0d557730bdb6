"""A command that is killed, or finds the disk full, leaves earlier results whole, and can be run again."""

import signal
import subprocess
import sys

import pytest
from faults import attempt

pytestmark = pytest.mark.slow

# An export that is killed just before it puts the Nth of its files in place.
KILLED_EXPORT = """
import itertools, os, signal, sys
from disrex.cli.main import main

moves, (nth, project, out) = itertools.count(1), sys.argv[1:]

def kill(event, arguments):
    if event == "os.rename" and os.path.dirname(arguments[1]) == out and next(moves) == int(nth):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill)
main(["annotate", "export", project, "--out", out])
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_import_and_export(crowd, disrex):
    job = crowd(items=100)
    answers, out = job.write("in.csv", [[item % 2] * 5 for item in range(100)]), job.folder / "out"
    job.export()
    before = contents(out)

    ending = attempt("annotate", "import", job.path, answers, room=1_000)
    assert ending.code == 1 and "disk" in ending.output and "Traceback" not in ending.output
    assert not job.status()["annotators"]
    disrex("annotate import check.db in.csv")
    assert "disk is full" in attempt("annotate", "export", job.path, "--out", out, room=1_000).output
    assert contents(out) == before

    disrex("annotate export check.db --out expected")
    after = contents(job.folder / "expected")
    for nth in (1, 4):
        killed = subprocess.run([sys.executable, "-c", KILLED_EXPORT, str(nth), job.path, out], timeout=120)
        assert killed.returncode == -signal.SIGKILL
        assert all(contents(out)[name] in (before[name], after[name]) for name in after)
    assert contents(out) not in (before, after)
    job.export()
    assert contents(out).items() >= after.items() and after != before
