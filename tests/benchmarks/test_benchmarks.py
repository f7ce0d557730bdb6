"""The benchmarks run, in miniature. Nothing here is timed."""

import re
import sys

import pytest
from corpus import write_lines
from processes import CHECKOUT, flags, run


@pytest.fixture
def benchmark(encoders):
    def output(name, path, **options):
        command = ["-m", f"benchmarks.{name}", path, *flags(encoder=encoders("bert"), **options)]
        return run(sys.executable, *command, cwd=CHECKOUT).stdout

    return output


@pytest.fixture
def relx(tmp_path):
    for language in ("en", "fr", "es", "de"):
        lines = [f'{i}\t"<e1> Ulm </e1> is {"in " * i}<e2> Germany </e2> ."\nno_relation\n\n' for i in range(20)]
        write_lines(tmp_path / f"RELX_{language}.txt", lines)
    return tmp_path


def test_training(benchmark, relx):
    assert len(re.findall(r"\d\.\d\dx", benchmark("training", relx, steps=1, rounds=1))) == 3


def test_scoring_agrees_with_the_baseline(benchmark, relx):
    assert float(re.search(r"differ by (\S+)", benchmark("scoring", relx, bags=20, rounds=1))[1]) < 5e-3


def test_the_loss_curve_follows_the_baselines(benchmark, dataset):
    assert float(re.search(r"in one step is (\S+)", benchmark("learning", dataset, steps=10))[1]) < 0.02


def test_scale(benchmark, tmp_path):
    for language in ("en", "fr", "es", "de"):
        write_lines(tmp_path / language, [f"Ulm {'in ' * 20}{i}." for i in range(20)])
    assert benchmark("scale", tmp_path, sentences=100, bag=50).count(" GB") == 12
