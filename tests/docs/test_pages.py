"""Each page's examples are run as written, but for miniature.py, and give what the page says.

A page's test is named after it, and `test_another_page` follows any page that has none. A new example needs at most a
file in inputs.py. A new block of data or output needs a test that takes it with `reader.block`.
"""

import csv
import json
import re
import shlex
import shutil
import urllib.request
from pathlib import Path

import pytest
from corpus import all_rows, mentions
from teachers import Doubter

from disrex.dataset_script import StoredDataset
from disrex.dataset_script.documents import BY_SUFFIX, read_documents
from disrex.modeling import BagRelationModel
from disrex.modeling.heads import HEADS

from .inputs import write
from .manual import PAGES

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")

PREDICTION = {"scores", "relations", "evidence"}


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def without_numbers(text):
    return re.sub(r"\d+(\.\d+)?|bfloat16|float32", "N", text).splitlines()


def test_readme(reader, hub, spacy_models, reading):
    def finish_training():
        shutil.copytree(reading, "runs/model", dirs_exist_ok=True)

    reader.follow(before={"disrex extract": finish_training})
    assert "model-written sample" in reader.result("disrex demo") and "AUC" in reader.result("disrex evaluate")
    assert "deathPlace" in Path("found.html").read_text(encoding="utf-8") and Path("disrex-demo/found.html").exists()
    assert set(reader.names["prediction"]) == PREDICTION and reader.names["facts"][0]["relation"] == "country"
    assert hub.repositories["dataset", "my-name/disrex"].commits == 1


def test_building(reader, spacy_models):
    import spacy

    # The sample's people and cities play the drugs and their conditions.
    table = Path("facts.csv").read_text(encoding="utf-8")
    write("facts.csv", table.replace("birthPlace", "treats").replace("deathPlace", "prevents"))
    write("drugs.toml", reader.block("toml"))
    medical = spacy.blank("en")
    medical.add_pipe("entity_ruler").add_patterns(
        [{"label": "DRUG", "pattern": row["head"]} for row in read_csv("facts.csv")]
    )
    Path("pipelines").mkdir()
    medical.to_disk("pipelines/medical")

    rejected, refused = reader.block("", "NER rejected"), reader.block("", "No relation")
    reader.follow()
    assert reader.names["record"].languages == ["de", "en"]
    assert reader.result("read_recipe").seed == 1
    assert "Wrote prevents, treats and NA" in reader.result("--recipe drugs.toml")

    write(
        "few.txt",
        "London is in England.\n\nWe gave aspirin for migraine.\n\nWe gave warfarin for stroke or migraine.\n",
    )
    write("few.csv", "head,relation,tail\nLondon,country,England\naspirin,treats,migraine\nwarfarin,prevents,stroke\n")
    printed = reader.shell("disrex build --text en=few.txt --kb few.csv --ner spacy --out few", status=1)
    assert rejected in printed and refused in printed


def test_sources(reader, monkeypatch):
    monkeypatch.setitem(BY_SUFFIX, ".srt", None)  # so that the example's reader is taken out again
    write("marked.jsonl", reader.block("json", "spans"))
    [marked] = read_documents(Path("marked.jsonl"))
    assert len(marked.names) == 2
    reader.follow()


def test_knowledge_bases(reader):
    write("drugs.csv", reader.block("csv"))
    write("drugs.txt", "Aspirin eases migraine.\n\nDo not take warfarin with aspirin.\n")
    reader.follow()
    printed = reader.shell("disrex build --text en=drugs.txt --kb drugs.csv --ner none --min-bags 1 --out drugs")
    assert "Wrote interacts with, treats and NA" in printed


def test_large_builds(reader, tmp_path):
    reader.follow()
    assert StoredDataset("disrex").record.languages == ["de", "en", "es", "fr"]
    assert "#SBATCH --partition=cpu" in (tmp_path / "submitted").read_text()


def test_importing(reader):
    write("annotations/a.txt", "Ulm is in Germany.")
    write("annotations/a.ann", "T1\tcity 0 3\tUlm\nT2\tcountry 10 17\tGermany\nR1\tcountry Arg1:T1 Arg2:T2\n")
    for name in ("entities", "token"):
        write(f"{name}.jsonl", reader.block("json", f'"{name}"'))
        reader.shell(f"disrex import --test {name}.jsonl --out {name}")
        row, *_ = all_rows(dataset := StoredDataset(name))
        assert mentions(row) == [("Ulm", "Germany")] and dataset.record.relations == ["NA", "country"]
    reader.follow()
    assert StoredDataset("annotated").record.passage_counts


def test_datasets(reader):
    shutil.copytree("wiki4", "relx")
    reader.follow()
    assert list(reader.result('load_dataset("disrex")')) == ["train", "validation", "test"]
    assert {"train.txt", "val.txt", "test.txt", "rel2id.json"} <= {path.name for path in Path("opennre").iterdir()}
    assert reader.names["passage"]["entities"]
    assert "split_overlap" in json.loads(reader.result("disrex stats disrex --json"))


def test_training(reader):
    reader.follow()
    assert reader.names["record"].settings["epochs"] == 3
    for folder in ("runs/tuned", "runs/lora", "runs/trainer"):
        assert BagRelationModel.from_pretrained(folder).config.finds_entities
    assert reader.names["logits"].shape == reader.names["labels"].shape


def test_models(reader):
    reader.follow()
    assert set(reader.names["prediction"]) == PREDICTION
    assert [fact["relation"] for fact in reader.names["facts"]] == ["country"]
    by_name, by_offsets = reader.result('head="Ulm"'), reader.result('"head": [0, 3]')
    assert by_name == by_offsets and set(by_name) == set(reader.result('"sentences"')) == PREDICTION


def test_evaluation(reader):
    reader.shell("disrex evaluate runs/att --save-predictions theirs.jsonl --bootstrap 0")
    saved = json.loads(Path("theirs.jsonl").read_text().partition("\n")[0])
    assert saved.keys() == json.loads(reader.block("json", "head_id")).keys()

    write("labelled.jsonl", reader.block("json", "entities"))
    reader.follow()
    assert "F1" in reader.result("--gold") and reader.result("evaluate_facts(")["f1"] > 0.5
    assert "recall 1.000" in reader.shell("disrex evaluate found.jsonl --gold labelled.jsonl")
    assert "<script" not in Path("report.html").read_text(encoding="utf-8")
    assert {"auc", "languages", "others"} <= json.loads(reader.result("--json")).keys()
    assert reader.result("bag_metrics(")["auc"] == reader.result(".compute(")["auc"] == 1


def test_extraction(reader, spacy_models):
    shown = json.loads(reader.block("json"))
    reader.follow()
    fact = reader.names["fact"]
    assert fact.keys() == shown.keys() and fact["evidence"][0].keys() == shown["evidence"][0].keys()
    assert ("Ulm", "Germany") in [(fact["head"], fact["tail"]) for fact in reader.names["facts"]]
    assert "True" in {fact["known"] for fact in read_csv("found.csv")}
    [fact] = reader.names["nlp"]("Ulm is a town in Germany.")._.relations
    assert (fact["head"], fact["relation"], fact["tail"]) == ("Ulm", "country", "Germany")


def test_graphs(reader):
    reader.follow()
    assert 'data-list="facts"' in Path("found.html").read_text(encoding="utf-8")
    assert reader.names["edge"]["evidence"] and ">Ulm</mark>" in reader.result("facts[:10]")._repr_html_()

    [curl] = [block.text for block in reader.page.blocks if block.text.startswith("curl")]
    _, url, _, body = shlex.split(curl.replace("http://127.0.0.1:8000", reader.result("disrex serve").split()[2]))
    with urllib.request.urlopen(
        urllib.request.Request(url, body.encode(), {"Content-Type": "application/json"})
    ) as answer:
        assert [fact["relation"] for fact in json.load(answer)["facts"]] == ["country"]


def test_checking(reader, tmp_path, monkeypatch):
    teacher = Doubter(monkeypatch, tmp_path / "teacher", "died")
    write("statements.toml", reader.block("toml"))
    reader.follow()
    relations = {json.loads(line)["relation"] for line in Path("checked.jsonl").read_bytes().splitlines()}
    assert "birthPlace" in relations and BagRelationModel.from_pretrained("runs/taught").config.finds_entities

    reader.shell("disrex extract runs/model --text en=news --check --threshold 0.5 --statements statements.toml")
    assert any(" is the capital of " in claim for claim in teacher.claims)


def test_annotation(reader):
    def answer_the_gold_sheet():
        rows = read_csv("check.gold.csv")
        write_csv("check.gold.csv", [row | {"answer": n % 2 == 0} for n, row in enumerate(rows[:14])])

    def judge_elsewhere():
        reader.shell("disrex annotate export check.db --out unfinished")
        items = [row["item"] for row in read_csv("unfinished/items.csv")]
        write_csv("crowd.csv", [{"item": item, "worker": name, "answer": True} for item in items for name in "abcde"])
        reader.shell("disrex annotate import check.db crowd.csv")

    write("instructions.toml", reader.block("toml"))
    reader.follow(before={"--gold check.gold.csv": answer_the_gold_sheet, "--out verified": judge_elsewhere})
    assert reader.result("annotate invite").count("/welcome/") == 6
    assert "/organiser/" in reader.result("annotate serve") and "AUC" in reader.result("--dataset verified/dataset")

    reader.shell("disrex annotate create own.db --dataset disrex --instructions instructions.toml")


def test_mace(reader):
    reader.follow()
    assert [row["label"] for row in read_csv("labels.csv")] == ["yes", "no", "yes"]
    assert [row["worker"] for row in read_csv("workers.csv")] == ["a", "b"]
    assert reader.names["fit"].posteriors.shape == (2, 2)


def test_hub(reader, hub):
    reader.follow()
    pushed = {name: repository for (_, name), repository in hub.repositories.items() if name.startswith("my-name/")}
    assert all(repository.private for repository in pushed.values()) and pushed["my-name/disrex-model"].commits == 2
    assert "test" in reader.result("load_dataset(")


def test_papers(reader):
    reader.follow()
    assert all(system in reader.result("runs/paper") for system in ("paper-pcnn", "paper-att", "paper-mnre", "default"))
    assert {"default", "paper-att", "paper-mnre", "paper-pcnn-de"} < {
        path.stem for path in Path("runs/paper").glob("*.html")
    }


def test_extending(reader, monkeypatch):
    monkeypatch.setitem(HEADS, "voting", None)  # so that the example's head is taken out again
    reader.follow()
    assert isinstance(BagRelationModel.from_pretrained("runs/voting").head, reader.names["VotingHead"])


def test_figures(reader):
    reader.follow()
    assert "AUC" in reader.result("disrex evaluate")


def test_example(reader, reading):
    def finish_training():
        """Two steps teach nothing, so the sample's model reads a text of its own kind."""
        shutil.copytree(reading, "runs/parts", dirs_exist_ok=True)
        write("today.txt", "Ulm is a town in Germany.\n\nIt rained.")

    built, trained, extracted = (reader.block("", words) for words in ("Knowledge base", "Training", "Found"))
    reader.follow(before={"disrex extract": finish_training})
    assert reader.result("disrex build") == built
    # A tiny encoder gives other numbers, in the same words.
    for command, shown in (("disrex train", trained), ("disrex extract", extracted)):
        assert set(without_numbers(shown)) - {"..."} <= set(without_numbers(reader.messages(command)))


@pytest.mark.parametrize("reader", [name for name in PAGES if f"test_{name}" not in globals()], indirect=True)
def test_another_page(reader):
    reader.follow()
