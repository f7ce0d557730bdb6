"""A command that is killed, or finds the disk full, leaves earlier results whole, and can be run again."""

from faults import attempt


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_import_and_export(crowd, disrex):
    job = crowd(items=100)
    answers, out = job.write("in.csv", [[item % 2] * 5 for item in range(100)]), job.folder / "out"
    job.export()
    before = contents(out)

    ending = attempt("annotate", "import", job.path, answers, room=1_000)
    assert ending.code == 1 and "Traceback" not in ending.output and not job.status()["annotators"]
    disrex("annotate import check.db in.csv")
    assert "disk is full" in attempt("annotate", "export", job.path, "--out", out, room=1_000).output
    assert contents(out) == before

    seconds = attempt("annotate", "export", job.path, "--out", job.folder / "expected").seconds
    after = contents(job.folder / "expected")
    for share in (0.8, 0.9, 0.95):
        attempt("annotate", "export", job.path, "--out", out, kill_after=share * seconds)
        assert all(contents(out)[name] in (before[name], after[name]) for name in after)
    job.export()
    assert contents(out).items() >= after.items() and after != before
