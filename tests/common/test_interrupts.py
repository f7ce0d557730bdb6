import os
import signal
import subprocess
import sys

import pytest

from disrex.common.interrupts import exit_status, interruptible

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and forks")

# A build in which one step says that it has started, and then never ends.
ENDLESS = """
import sys, threading, time
from disrex.cli.main import main
from disrex.dataset_script import building
from disrex.dataset_script.alignment import reading

def query(db, *arguments):
    threading.Timer(1, print, kwargs={"flush": True}).start()
    db.execute("SELECT sum(hash(i)) FROM range(1e15::BIGINT) t(i)")

def shard(*arguments):
    print(flush=True)
    time.sleep(3600)

if sys.argv[1] == "query":
    building.find_pairs = query
else:
    reading._read_shard = shard
sys.exit(main(sys.argv[2:]))
"""


@pytest.mark.slow
@pytest.mark.parametrize("step", ["query", "shard"])
@pytest.mark.parametrize(("send", "name"), [("killpg", "SIGINT"), ("kill", "SIGTERM")], ids=["Ctrl-C", "kill"])
def test_a_stopped_build_says_so_and_leaves_nothing(sample, tmp_path, step, send, name):
    options = ["--text", *sample["text"], "--kb", str(sample["kb"][0]), "--ner", "none", "--workers", "2"]
    command = [sys.executable, "-c", ENDLESS, step, "build", *options, "--cache", str(tmp_path / "cache")]
    (work := tmp_path / "work").mkdir()
    with subprocess.Popen(
        command,
        cwd=work,
        env=os.environ | {"TMPDIR": str(work)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore it
    ) as process:
        try:
            process.stdout.readline()
            getattr(os, send)(process.pid, signal.Signals[name])
            _, printed = process.communicate(timeout=120)
        finally:
            process.kill()
    assert process.returncode == 128 + signal.Signals[name], printed
    assert printed.endswith("interrupted\n") and "Traceback" not in printed and not any(work.iterdir())


def test_a_second_signal_does_not_end_the_tidying():
    tidied = []
    with pytest.raises(KeyboardInterrupt) as caught, interruptible():
        try:
            signal.raise_signal(signal.SIGTERM)
        finally:
            signal.raise_signal(signal.SIGTERM)
            tidied.append(True)
    assert tidied and exit_status(caught.value) == 143 and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_an_ignored_signal_stays_ignored():
    earlier = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with interruptible():
            assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    finally:
        signal.signal(signal.SIGHUP, earlier)
