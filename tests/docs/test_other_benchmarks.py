"""The benchmarks that figures.md mentions without a command, and that have no test of their own, run in miniature."""

import gzip
import json

import pytest

from .inputs import write

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

pytestmark = pytest.mark.parametrize("reader", ["figures"], indirect=True)


def test_metrics(reader):
    assert "bag_metrics" in reader.shell("python -m benchmarks.metrics --bags 2000")


def test_verification(reader):
    assert "the organiser's view" in reader.shell("python -m benchmarks.verification --samples 20")


def test_direction(reader):
    assert "country" in reader.shell("python -m benchmarks.direction runs/model disrex")


def test_raw_text(reader, trained):
    assert "recall" in reader.shell(f"python -m benchmarks.raw_text {trained} --text en=news --kb facts.csv --ner none")


def test_crossre(reader):
    sentence = {"doc_key": 0, "sentence": ["Ulm", "in", "Germany"], "ner": [[0, 0, "city"], [2, 2, "country"]]}
    content = gzip.compress(json.dumps(sentence | {"relations": [[0, 0, 2, 2, "physical"]]}).encode())
    for language in ("en", "de", "es", "fr"):
        for split in ("train", "dev", "test"):
            write(f"crossre/{language}/{split}.jsonl.gz", content)
    options = f"--out runs/crossre --encoder {ENCODER} --head spans --epochs 2 --sentences 60"
    assert "AUC" in reader.shell(f"python -m benchmarks.crossre crossre {options}")
