"""Gold items and judgments going in, and word pairs, facts and statistics coming out."""

import json

import pytest

from disrex.annotation.items import MarkedSentence
from disrex.annotation.project.protocol import submit
from disrex.annotation.project.results import share
from disrex.extraction.writers import WRITERS


@pytest.fixture
def answers(crowd, rows_of):
    """A project, and the true answer to each of its sampled items, by id."""
    job = crowd(items=20)
    job.export()
    items = rows_of(job.folder / "out/items.csv")[:20]
    return job, {row["item"]: job.truth(row["head"]) for row in items}


def test_true_pairs_form_the_test_set(crowd, disrex, rows_of):
    job = crowd(prefix="=word")
    job.finish("a", "b", "c", "d")
    assert "Labelled 0 of 27" in disrex("annotate export check.db --out out")
    assert job.export(min_judgments=4)["labelled"] == 27
    job.admit("sloppy")
    for _ in range(3):
        page = job.page("sloppy")
        submit(job.project, page.key, [job.truth(item.head) != (job.number(item.head) < 12) for item in page.items])
    job.export()
    pairs = rows_of(job.folder / "out/en-fr.tsv", delimiter="\t")
    assert {tuple(row.values()) for row in pairs} == {(f"'=word{n}", f"mot{n}", "Equivalence") for n in range(1, 27, 2)}
    *careful, sloppy = rows_of(job.folder / "out/annotators.csv")
    assert float(sloppy["agreement_with_labels"]) == float(sloppy["agreement_with_others"]) == round(15 / 27, 6)
    assert all(float(row["competence"]) > 0.9 > float(sloppy["competence"]) for row in careful)

    disrex("mace out/judgments.csv --out again.csv")
    again = {row["item"]: row["label"] for row in rows_of(job.folder / "again.csv") if row["control"] == "false"}
    assert again == {row["item"]: row["label"] for row in rows_of(job.folder / "out/labels.csv")}


@pytest.mark.parametrize("layout", ["long", "matrix"])
def test_importing_twice_adds_nothing(answers, disrex, layout):
    job, truth = answers
    long = [("question", "worker", "answer"), *((item, w, truth[item]) for item in truth for w in "abcde")]
    path = job.write("in.csv", long if layout == "long" else [[int(answer)] * 5 for answer in truth.values()])
    assert "judgments added  100" in disrex("annotate import check.db", path)
    assert "had judged the item  100" in disrex("annotate import check.db", path)
    assert job.export()["accepted"]["count"] == 10


def test_a_report_taints_and_brings_its_test_questions(answers, disrex):
    job, truth = answers
    header = ("_unit_id", "_golden", "_tainted", "_worker_id", "holds", "holds_gold", "item")
    rows = [(900 + int(i), False, w == "flagged", w, truth[i], "", i) for i in truth for w in ("a", "flagged", "poor")]
    rows += [(n, True, False, w, w == "a", True, "") for n in range(4) for w in ("a", "poor")]
    disrex("annotate import check.db", job.write("report.csv", [header, *rows]))
    people = {person["name"]: person for person in json.loads(disrex("annotate status check.db --json"))["annotators"]}
    assert {name: person["state"] for name, person in people.items()} == {
        "a": "imported",
        "flagged": "tainted",
        "poor": "tainted",
    }
    assert people["a"]["gold_right"] == 4 and job.status()["languages"]["fr"]["judgments"] == 20


@pytest.mark.parametrize(("row", "message"), [((999, "a", 1), "no item '999'"), ((1, "a", "maybe"), "'maybe' is")])
def test_a_faulty_file_adds_nothing(answers, disrex, row, message):
    job, _ = answers
    path = job.write("in.csv", [("item", "worker", "answer"), (0, "a", 1), row])
    assert f"line 3: {message}" in disrex("annotate import check.db", path, fails=True).replace("the project has ", "")
    assert not job.status()["annotators"]


def test_too_little_gold_makes_no_project(crowd, tmp_path):
    with pytest.raises(ValueError, match="has 5 true and 5 false items in fr"):
        crowd(gold=10)
    assert {path.suffix for path in tmp_path.iterdir()} == {".csv"}


def test_an_export_overwrites_only_its_own(crowd, disrex, tmp_path):
    crowd().export()
    disrex("annotate create other.db --pairs pairs.csv --dictionary fr=words.csv")
    assert "another project" in disrex("annotate export other.db --out out", fails=True)
    assert "Choose a new or empty folder" in disrex("annotate export other.db --out .", fails=True)


def test_the_items_for_others_give_no_gold_away(crowd, rows_of):
    job = crowd()
    job.admit("a")
    job.answer(page := job.page("a"), miss_gold=True)
    job.export()
    assert not {"true", "false"} & {cell for row in rows_of(job.folder / "out/items.csv") for cell in row.values()}
    missed, *others = rows_of(job.folder / "out/gold.csv")
    assert (missed["head"], missed["missed"]) == ("'" + next(filter(job.is_gold, page.items)).head, "1")
    assert len(others) == 39 and {row["missed"] for row in others} == {"0"}


def test_an_export_keeps_each_table_that_differs(crowd):
    job = crowd()
    job.export()
    job.export()
    assert not list(job.folder.glob("out/*earlier*"))
    (job.folder / "out/items.csv").write_text("answers")
    judgments = (job.folder / "out/judgments.csv").read_text()
    job.finish("a")
    job.export()
    assert (job.folder / "out/items.earlier-1.csv").read_text() == "answers"
    assert (job.folder / "out/judgments.earlier-1.csv").read_text() == judgments


def test_a_project_is_no_output(crowd, disrex):
    job = crowd()
    job.write("m.csv", [[1, 1], [0, 0]])
    assert "people's work" in disrex("mace m.csv --out", job.path, fails=True)


def test_names_survive_a_spreadsheet(disrex, tmp_path, rows_of):
    names = ["true", "'74", "=1", *(f"00{number}" for number in range(21))]
    (tmp_path / "pairs.csv").write_text("".join(f"{name},one,synonym\n" for name in names))
    (tmp_path / "words.csv").write_text("one,1.50\n")
    disrex("annotate create x.db --pairs pairs.csv --dictionary fr=words.csv --quiz-size 2")
    rows = rows_of(tmp_path / "x.gold.csv")
    assert {row["head"][0] + row["tail"][0] for row in rows} == {"''"}
    lines = [f"{number % 2};{row['head']};{row['relation']};{row['tail']}" for number, row in enumerate(rows)]
    (tmp_path / "x.gold.csv").write_text("\n".join(["answer;head;relation;tail", *lines]))
    disrex("annotate import x.db --gold x.gold.csv")
    disrex("annotate export x.db --out out")
    items = {(row["head"], row["tail"]) for row in rows_of(tmp_path / "out/items.csv")}
    assert items == {(name.replace("=", "'="), "1.50") for name in names}


def test_a_create_that_was_cut_short_can_be_repeated_and_answers_are_kept(crowd, disrex, tmp_path):
    crowd()
    sheet = tmp_path / "x.gold.csv"
    for answers in (b"", b"", b"true"):
        disrex("annotate create x.db --pairs pairs.csv --dictionary fr=words.csv")
        (tmp_path / "x.db").unlink()
        sheet.write_bytes(filled := sheet.read_bytes().replace(b"\n", b"\n" + answers))
    disrex("annotate create x.db --pairs pairs.csv --dictionary fr=words.csv")
    assert [path.read_bytes() for path in tmp_path.glob("x.gold.earlier*")] == [filled]


def test_facts_are_read_from_either_format(disrex, tmp_path):
    sentence = {"text": "-A, in Ulm", "language": "de", "head": [0, 2], "tail": [7, 10], "source": "x", "weight": 1}
    fact = {"relation": "city", "tail": "Ulm", "head_id": "Q1", "tail_id": "Q2", "evidence": [sentence]}
    for kind in ("jsonl", "csv"):
        with (tmp_path / f"facts.{kind}").open("w", encoding=WRITERS[kind].encoding, newline="") as file:
            WRITERS[kind].write(
                file, [fact | {"head": f"-{known}", "known": known} for known in (True, False, None)], {}
            )
        disrex(f"annotate create {kind}.db --facts facts.{kind}")
        disrex(f"annotate export {kind}.db --out {kind}")
    items = (tmp_path / "csv/items.csv").read_text("utf-8")
    assert items == (tmp_path / "jsonl/items.csv").read_text("utf-8") and items.count("<e1>-A</e1>") == 2


def test_accepted_facts_can_join_a_knowledge_base(disrex, tmp_path, rows_of):
    def fact(name, known):
        evidence = [
            {"text": f"{name} in Ulm {n}", "language": "de", "head": [0, 1], "tail": [5, 8], "weight": n}
            for n in (1, 2)
        ]
        return {
            "head": name,
            "relation": "city",
            "tail": "Ulm",
            "tail_id": "Q3012",
            "known": known,
            "evidence": evidence,
        }

    (tmp_path / "facts.jsonl").write_text("\n".join(map(json.dumps, map(fact, "ABC", (False, None, True)))))
    disrex("annotate create x.db --facts facts.jsonl --max-sentences 1 --judgments-per-item 1")
    disrex("annotate export x.db --out out")
    items = {row["head"]: row for row in rows_of(tmp_path / "out/items.csv")}
    assert {row["sentences"] for row in items.values()} == {f"<e1>{name}</e1> in <e2>Ulm</e2> 2" for name in "AB"}
    (tmp_path / "in.csv").write_text(f"item,worker,answer\n{items['A']['item']},a,yes\n{items['B']['item']},a,no")
    disrex("annotate import x.db in.csv")
    disrex("annotate export x.db --out out")
    accepted = {"head": "A", "relation": "city", "tail": "Ulm", "head_id": "", "tail_id": "Q3012"}
    assert rows_of(tmp_path / "out/facts.csv") == [accepted]


@pytest.mark.parametrize(("head", "tail"), [([0, 3], [3, 6]), ([3, 6], [0, 3]), ([0, 9], [3, 6]), ([0, 3], [0, 3])])
def test_marks_survive_the_gold_sheet(head, tail):
    sentence = MarkedSentence("abcdefghi <b>", head, tail)
    assert MarkedSentence.from_marked(sentence.marked()) == sentence


def test_the_interval_is_wilsons():
    assert share([True] * 41 + [False] * 9)["interval"] == pytest.approx([0.692, 0.902], abs=1e-3)
    assert share([True] * 10)["interval"] == pytest.approx([0.722, 1], abs=1e-3) and share([]) is None
