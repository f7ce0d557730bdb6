"""The benchmarks run, in miniature. Nothing here is timed."""

import functools
import gzip
import importlib
import itertools
import json
import re
from pathlib import Path

import pytest
from corpus import write_lines
from processes import CHECKOUT


@pytest.fixture
def benchmark(benchmark, encoders):
    return functools.partial(benchmark, encoder=encoders("bert"))


@pytest.fixture
def relx(tmp_path):
    labels = itertools.cycle(["no_relation", "country(e1,e2)"])
    for language in ("en", "fr", "es", "de"):
        lines = [f'{i}\t"<e1> Ulm </e1> is {"in " * i}<e2> Germany </e2> ."\n{next(labels)}\n\n' for i in range(20)]
        write_lines(tmp_path / f"RELX_{language}.txt", lines)
    return tmp_path


def test_every_benchmark_finds_the_names_that_it_imports():
    """Some need real data, so no test runs them."""
    names = [path.stem for path in (CHECKOUT / "benchmarks").glob("[!_]*.py")]
    assert "stated" in names
    for name in names:
        importlib.import_module(f"benchmarks.{name}")


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["paper-att", "paper-mnre"])
def test_training(benchmark, relx, preset):
    assert len(re.findall(r"\d\.\d\dx", benchmark("training", relx, preset=preset, steps=1, rounds=1))) == 3


@pytest.mark.slow
def test_scoring_agrees_with_the_baseline(benchmark, relx):
    assert float(re.search(r"differ by (\S+)", benchmark("scoring", relx, bags=20, rounds=1))[1]) < 5e-3


@pytest.mark.slow
def test_the_loss_curve_follows_the_baselines(benchmark, dataset):
    assert float(re.search(r"in one step is (\S+)", benchmark("learning", dataset, steps=10))[1]) < 0.02


@pytest.mark.slow
def test_scale(benchmark, tmp_path):
    for language in ("en", "fr", "es", "de"):
        write_lines(tmp_path / language, [f"Ulm {'in ' * 20}{i}." for i in range(20)])
    assert benchmark("scale", tmp_path, sentences=100, bag=50).count(" GB") == 12


def test_relx_counts_both_directions_of_a_relation_together():
    from benchmarks.relx import directed_f1

    gold = ["a(e1,e2)", "a(e2,e1)", "b(e1,e2)", "NA"]
    assert directed_f1(["a(e1,e2)", "a(e1,e2)", "b(e1,e2)", "b(e1,e2)"], gold) == pytest.approx((1 / 2 + 2 / 3) / 2)


@pytest.mark.slow
def test_relx(benchmark, tmp_path):
    labels = ("no_relation", "a(e1,e2)", "a(e2,e1)")
    records = [f'{i}\t"<e1> Ulm </e1> is {"in " * i}<e2> Germany </e2> ."\n{labels[i % 3]}\n\n' for i in range(9)]
    for name in ("kbp/train", "kbp/dev", "kbp/test", *(f"relx/RELX_{code}" for code in ("en", "fr", "es", "de", "tr"))):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write_lines(tmp_path / f"{name}.txt", records)
    output = benchmark("relx", tmp_path / "kbp", tmp_path / "relx", out=tmp_path / "out", epochs=1)
    assert len(re.findall(r"\d+\.\d", output)) == 14


def test_interfaces(benchmark, relx, spacy_models):
    output = benchmark("interfaces", relx / "RELX_en.txt", sizes=10)
    assert output.count(" GB") == 4 and "spaCy component" in output


@pytest.mark.slow
def test_documents(benchmark, sample, tmp_path):
    (task := tmp_path / "towns-en").mkdir()
    lines = Path(sample["text"][0].removeprefix("en=")).read_text(encoding="utf-8").splitlines()
    labelled = {"entities": [{"names": ["Ulm"]}, {"names": ["Germany"]}], "facts": [[0, "country", 1]]}
    for name, records in (
        ("text", [{"text": line} for line in lines]),
        ("dev", [{"text": "Ulm, Germany."} | labelled]),
    ):
        (task / f"{name}.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    towns = (
        "Ulm",
        "Bonn",
        "Kiel",
        "Trier",
        "Erfurt",
        "Hamburg",
        "Leipzig",
        "Zwickau",
        "Eisenach",
        "Augsburg",
        "Munich",
    )
    write_lines(task / "facts.csv", ["head,relation,tail", *(f"{town},country,Germany" for town in towns)])
    write_lines(task / "aliases.csv", ["entity,alias", "Germany,BRD"])
    output = benchmark("documents", tmp_path, "--max-steps", "2", out=tmp_path / "out")
    assert re.search(r"towns-en( +\d\.\d{3}){3} +1 ", output)
