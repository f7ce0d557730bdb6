import json
import re

import pytest

from disrex.cli.evaluation_text import evaluation_text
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


def verify(monkeypatch, dataset, verdicts):
    """Make the dataset a verified one, in which people gave these verdicts on each head's relations."""
    batches, label = StoredDataset.batches, StoredDataset(dataset).record.relations.index

    def verified(row):
        judged = verdicts.get(row["head_id"], {})
        accepted = [label(name) for name, holds in judged.items() if holds]
        return row | {"judged": [*map(label, judged)], "relations": accepted or [0]}

    monkeypatch.setattr(StoredDataset, "batches", lambda *args: ([*map(verified, rows)] for rows in batches(*args)))


def test_only_judged_cells_count(small, monkeypatch):
    verify(monkeypatch, small[1], {"a": {"born": True}, "c": {"born": False}})
    results = evaluate_model(EvaluateSettings(*small))
    assert (results["judged_only"], results["auc"], results["precision"], results["recall"]) == (True, 1.0, 0.5, 1.0)
    assert (results["unjudged"], results["all_cells"]["precision"]) == (2, 0.25)


def test_a_prediction_that_nobody_judged_is_not_na(small, monkeypatch, tmp_path):
    verify(monkeypatch, small[1], {"c": {"died": True}, "e": {"died": True}})
    results = evaluate_model(EvaluateSettings(*small, report=tmp_path / "report.html"))
    mistakes = {bag["head_id"]: (bag["predicted"], bag["unjudged"]) for bag in results["mistakes"]["random"]}
    assert mistakes == {"c": ({}, {"born": 0.7}), "e": ({}, {})}
    assert results["languages"]["all"]["errors"] == {"wrong_relation": 0, "missed": 1, "spurious": 0}
    page = (tmp_path / "report.html").read_text()
    assert "Gold: died. Predicted: born (0.70, not judged)." in page and page.count('"wrong">NA<') == 1
    assert "People gave the gold labels" in page and "distant" not in page.lower()
    assert "c -> X: predicted born (0.70, not judged); gold died" in evaluation_text(results)


@pytest.mark.parametrize(
    ("inside", "given", "shown"),
    [("", "{}/data", "data"), ("data", ".", "data"), ("..", "{.name}/data", "{.name}/data")],
)
def test_the_dataset_is_named_without_its_full_path(small, monkeypatch, tmp_path, inside, given, shown):
    folder = small[1].parent
    monkeypatch.chdir(folder / inside)
    results = evaluate_model(EvaluateSettings(small[0], given.format(folder), report=tmp_path / "report.html"))
    page, heading = (tmp_path / "report.html").read_text(), f"The test split of {shown.format(folder)}, in all"
    assert heading in page and heading in evaluation_text(results)
    assert StoredDataset(small[1]).record.content_hash in page and str(folder) not in page


def test_the_report_stands_alone_and_keeps_text_as_text(small, tmp_path, capsys):
    system, data = map(str, small)
    assert main(["evaluate", system, system, "--dataset", data, "--report", str(tmp_path / "report.html")]) == 0
    page, printed = (tmp_path / "report.html").read_text(), capsys.readouterr().out
    assert '&lt;script&gt;d&lt;/script&gt;</mark> in <mark class="tail" dir="auto">X</mark> &lt;b&gt;' in page
    assert not re.search(r'<script|src=|href="(?!#|data:,")|url\(|\bnan\b', page) and page.count("<polyline") == 2
    for title in (
        "By language",
        "Errors by type",
        "By relation",
        "most confused",
        "F1 by relation",
        "[+0.000, +0.000]",
    ):
        assert title in page and title in printed
