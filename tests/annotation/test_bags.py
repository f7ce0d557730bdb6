"""From a dataset's bags to a verified dataset."""

import json
import shutil
import sys

import pytest
from datasets import load_dataset
from processes import CHECKOUT, run

from disrex.annotation.items import Item
from disrex.annotation.project.database import Project
from disrex.common.formats import DATASET
from disrex.common.statements import usual_statement
from disrex.dataset_script import StoredDataset


@pytest.fixture
def bags(dataset, tmp_path):
    """The training split by pair, and predictions.jsonl, whose best guess is `capital` in German, else `country`."""
    rows = {(r["head_id"], r["tail_id"]): r for batch in StoredDataset(dataset).batches("train") for r in batch}
    with (tmp_path / "predictions.jsonl").open("w") as file:
        for head, tail in rows:
            for language, best in (("de", "capital"), ("all", "country")):
                scores = {"NA": 0.9, "birthPlace": 0.1, best: 0.2}
                print(json.dumps({"head_id": head, "tail_id": tail, "language": language, "scores": scores}), file=file)
    return rows


def items_of(path):
    with Project(path) as project:
        return [Item.from_json(data) for data in project.column("SELECT data FROM items WHERE sampled ORDER BY id")]


def judge(disrex, folder, answers):
    """Five workers give each of these items its answer. Returns the summary of the export."""
    lines = [f"{item},{worker},{answer}" for item, answer in answers.items() for worker in "abcde"]
    (folder / "in.csv").write_text("\n".join(["item,worker,answer", *lines]))
    disrex("annotate import x.db in.csv")
    return json.loads(disrex("annotate export x.db --out out --json"))


def test_the_sample_is_seeded_and_the_same_with_predictions(bags, dataset, disrex, tmp_path):
    options = ["--split", "train", "--sample", 30, "--language", "de", "fr", "--dataset", dataset]
    for name in ("a.db", "b.db", "c.db --seed 1", "d.db --predictions predictions.jsonl"):
        disrex(f"annotate create {name}", *options)
    assert items_of("a.db") == items_of("b.db") != items_of("c.db")
    assert {item.key for item in items_of("a.db")} == {item.key for item in items_of("d.db") if item.origin["distant"]}
    guesses = {(item.language, item.relation) for item in items_of("d.db") if not item.origin["distant"]}
    assert guesses == {("de", "capital"), ("fr", "country")}
    (tmp_path / "other.jsonl").write_text('{"head_id": "x", "tail_id": "y", "scores": {"country": 1}}')
    assert "has no scores for" in disrex("annotate create e.db --predictions other.jsonl", *options, fails=True)


def test_statements_go_from_the_dataset_to_the_annotators_and_the_verified_dataset(dataset, disrex, tmp_path):
    folder = shutil.copytree(dataset, tmp_path / "data")
    saved = dict.fromkeys(("birthPlace", "capital", "country"), "{head} saved {tail}")
    DATASET.write(folder, DATASET.read(folder) | {"statements": saved})
    (tmp_path / "s.toml").write_text('capital = "{head} given {tail}"\ncountry = "{head} given {tail}"')
    (tmp_path / "i.toml").write_text('relations.country.statement = "{head} instructed {tail}"')
    disrex("annotate create x.db --split train --sample 9 --dataset data --statements s.toml --instructions i.toml")
    expected = {"birthPlace": "{head} saved {tail}", "capital": "{head} given {tail}"}
    expected |= {"country": "{head} instructed {tail}", "deathPlace": usual_statement("deathPlace")}
    with Project("x.db") as project:
        shown = {name: project.instructions.plain_statement(Item("en", "{head}", name, "{tail}")) for name in expected}
    judge(disrex, tmp_path, dict.fromkeys(range(len(items_of("x.db"))), True))
    assert shown == StoredDataset(tmp_path / "out/dataset").record.statements == expected


def test_all_that_any_model_predicts_is_asked_about(bags, dataset, disrex, tmp_path):
    scores = {"birthPlace": 0.9, "capital": 0.6, "country": 0.4}
    lines = [f'"{head}","{tail}",{name},{score}' for head, tail in bags for name, score in scores.items()]
    (tmp_path / "other.csv").write_text("\n".join(["head_id,tail_id,relation,score", *lines]))
    disrex(
        "annotate create x.db --split train --sample 30 --predictions predictions.jsonl other.csv --dataset", dataset
    )
    items = items_of("x.db")
    for relation in ("birthPlace", "capital"):
        assert sorted(item.origin["bag"] for item in items if item.relation == relation) == list(range(30))
    assert 0 < sum(item.relation == "country" and not item.origin["distant"] for item in items) < 30


def test_without_predictions_na_bags_keep_their_share(bags, dataset, disrex, tmp_path):
    disrex("annotate create x.db --split train --sample 60 --language de --dataset", dataset)
    items = items_of("x.db")
    labelled = sorted({item.origin["bag"] for item in items})
    for finished in (labelled[: len(labelled) // 2], labelled):
        judge(disrex, tmp_path, {n: True for n, item in enumerate(items) if item.origin["bag"] in finished})
        rows = list(StoredDataset(tmp_path / "out/dataset").rows("train"))
        assert len(rows) == pytest.approx(60 * len(finished) / len(labelled), abs=0.5)
        assert all(row["relations"] == bags[row["head_id"], row["tail_id"]]["relations"] for row in rows)
        assert sum(not row["judged"] for row in rows) == len(rows) - len(finished) > 0


def test_gold_candidates_are_mostly_distant_labels(bags, dataset, disrex, tmp_path, rows_of):
    disrex("annotate create x.db --split train --sample 60 --predictions predictions.jsonl --dataset", dataset)
    names = StoredDataset(dataset).record.relations
    labels = {(row["head_name"], names[r], row["tail_name"]) for row in bags.values() for r in row["relations"]}
    distant = [(row["head"], row["relation"], row["tail"]) in labels for row in rows_of(tmp_path / "x.gold.csv")]
    assert 0.6 < sum(distant) / len(distant) < 0.8


def test_the_gold_sheet_has_no_answers_and_comes_back_as_it_left(dataset, disrex, tmp_path, rows_of):
    disrex("annotate create x.db --split train --sample 20 --language de --dataset", dataset)
    sheet = tmp_path / "x.gold.csv"
    candidates = rows_of(sheet)
    assert {row["answer"] for row in candidates} == {""}
    assert "has no answers" in disrex("annotate import x.db --gold x.gold.csv", fails=True)
    header, *rows = sheet.read_bytes().decode().split("\r\n")[:-1]
    sheet.write_text("\n".join([header, *(("WAHR", "FALSCH")[n % 2] + row for n, row in enumerate(rows))]), "utf-8")
    for _ in range(2):
        disrex("annotate import x.db --gold x.gold.csv")
    disrex("annotate export x.db --out out")
    gold = rows_of(tmp_path / "out/gold.csv")
    assert sorted((r["statement"], r["sentences"]) for r in gold) == sorted(
        (r["statement"], r["sentences"]) for r in candidates
    )


def test_rejected_labels_stay_as_judged_negatives(bags, dataset, disrex, tmp_path):
    options = "--split train --sample 60 --max-sentences 1 --predictions predictions.jsonl --dataset"
    disrex(f"annotate create x.db {options}", dataset)
    items, names = items_of("x.db"), StoredDataset(dataset).record.relations
    summary = judge(disrex, tmp_path, {n: n % 3 > 0 for n in range(1, len(items))})

    verified = load_dataset(str(tmp_path / "out/dataset"), split="train")
    assert len(verified) == 59 and verified.features["judged"] == verified.features["relations"]
    at_least_one = []
    for row in verified:
        source = bags[pair := (row["head_id"], row["tail_id"])]
        asked = {n: i for n, i in enumerate(items) if (i.origin["head_id"], i.origin["tail_id"]) == pair}
        accepted = sorted(names.index(item.relation) for n, item in asked.items() if n % 3)
        guess = "capital" if row["sentences"][0]["language"] == "de" else "country"
        assert row["relations"] == (accepted or [0])
        assert row["judged"] == ([names.index(guess)] if source["relations"] == [0] else source["relations"])
        assert len(row["sentences"]) == 1 and row["sentences"][0] in source["sentences"]
        at_least_one += [bool(accepted)] * (source["relations"] != [0])
    assert (summary["at_least_one"]["count"], summary["at_least_one"]["of"]) == (sum(at_least_one), len(at_least_one))
    assert summary["na_guess_holds"]["of"] == 59 - len(at_least_one) > 0
    assert "judged" in load_dataset(str(tmp_path / "out/dataset"), "de", split="train").features


def test_from_a_models_predictions_to_its_verified_scores(trained, dataset, disrex, tmp_path):
    disrex("evaluate --save-predictions test.jsonl", trained, "--dataset", dataset)
    disrex("annotate create x.db --predictions test.jsonl --dataset", dataset)
    count = len(items_of("x.db"))
    (tmp_path / "matrix.csv").write_text("".join(",".join([str(n % 2)] * 5) + "\n" for n in range(count)))
    disrex("annotate import x.db matrix.csv")
    assert "at-least-one assumption" in disrex("annotate export x.db --out out")
    results = json.loads(disrex("evaluate --dataset out/dataset --json", trained))
    assert results["judged_only"] and results["facts"] == count // 2


@pytest.mark.slow
def test_the_simulation_runs(dataset):
    options = ["--split", "train", "--sample", "100", "--each", "8"]
    printed = run(sys.executable, "-m", "benchmarks.crowd", dataset, *options, cwd=CHECKOUT).stdout
    assert printed.split("spamming True")[1].split()[:2] == ["8", "8"]  # invited, and failed the quiz
    assert float(printed.split("MACE on trusted judgments")[1].split()[0]) > 0.5  # too few pages to catch the others
