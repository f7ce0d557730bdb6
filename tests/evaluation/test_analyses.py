import json
import re

import pytest

from disrex.cli.main import main
from disrex.dataset_script import StoredDataset
from disrex.evaluation import EvaluateSettings, evaluate_model


@pytest.fixture(scope="module")
def results(small):
    return evaluate_model(EvaluateSettings(*small))


def test_scores_by_relation_and_by_frequency(results):
    assert results["relations"] == {
        "died": {"facts": 3, "predicted": 0, "precision": None, "recall": 0.0, "f1": 0.0},
        "born": {"facts": 2, "predicted": 4, "precision": 0.5, "recall": 1.0, "f1": 2 / 3},
        "wed": {"facts": 0, "predicted": 0, "precision": None, "recall": None, "f1": None},
    }
    assert results["frequency"]["least"] == {"relations": ["died", "born"], "macro_f1": 1 / 3}


def test_scores_by_number_of_labels(results):
    assert results["label_counts"]["1"] == {"bags": 3, "precision": 0.5, "recall": 1 / 3, "f1": 0.4}
    assert results["label_counts"]["2+"] == {"bags": 1, "precision": 1.0, "recall": 0.5, "f1": 2 / 3}
    assert results["label_counts"]["4+"] == {"bags": 0, "precision": None, "recall": None, "f1": None}


def test_error_types_by_language(results):
    errors = {language: [*row["errors"].values()] for language, row in results["languages"].items()}
    assert errors == {"all": [1, 1, 1], "de": [1, 0, 0], "en": [0, 1, 1], "fr": [0, 0, 0]}
    assert results["languages"]["de"]["metrics"]["micro_f1"] == 0.5 and results["languages"]["fr"]["metrics"] is None
    json.dumps(results, allow_nan=False)


def test_confusions_mistakes_and_the_curve(results):
    assert results["confusions"] == [{"gold": "died", "predicted": "born", "bags": 1}]
    assert [bag["head_id"] for bag in results["mistakes"]["confident"]] == ["<script>d</script>", "c"]
    assert {bag["head_id"] for bag in results["mistakes"]["random"]} == {"b", "c", "<script>d</script>", "e"}
    assert results["curve"]["recall"] == [0, 0.2, 0.4, 0.6, 0.8, 1]
    assert results["curve"]["precision"] == pytest.approx([0, 1 / 2, 2 / 3, 3 / 5, 4 / 6, 5 / 7])


def test_only_judged_cells_count(small, monkeypatch):
    batches = StoredDataset.batches
    born = StoredDataset(small[1]).record.relations.index("born")
    judged = {"a": [born], "c": [born]}

    def verified(*args):
        for rows in batches(*args):
            yield [
                row | {"judged": judged.get(row["head_id"], []), "relations": [born * (row["head_id"] == "a")]}
                for row in rows
            ]

    monkeypatch.setattr(StoredDataset, "batches", verified)
    results = evaluate_model(EvaluateSettings(*small))
    assert (results["judged_only"], results["auc"], results["precision"], results["recall"]) == (True, 1.0, 0.5, 1.0)
    assert (results["unjudged"], results["all_cells"]["precision"]) == (2, 0.25)


def test_the_report_stands_alone_and_keeps_text_as_text(small, tmp_path, capsys):
    system, data = map(str, small)
    assert main(["evaluate", system, system, "--dataset", data, "--report", str(tmp_path / "report.html")]) == 0
    page, printed = (tmp_path / "report.html").read_text(), capsys.readouterr().out
    assert '<mark class="head">&lt;script&gt;d&lt;/script&gt;</mark> in <mark class="tail">X</mark> &lt;b&gt;' in page
    assert not re.search(r"<script|<link|src=|href=|url\(|\bnan\b", page) and page.count("<polyline") == 2
    for title in ("By language", "Errors by type", "By relation", "most confused", "+0.000 [+0.000, +0.000]"):
        assert title in page and title in printed
