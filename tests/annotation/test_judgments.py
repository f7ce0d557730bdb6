import json

import pytest

from disrex.annotation import read_judgments
from disrex.annotation.settings import JudgmentLayout
from disrex.common.errors import UserError

TRIPLES = [("0", "0", "1"), ("0", "1", "1"), ("1", "0", "0"), ("1", "2", "0"), ("2", "1", "1"), ("2", "2", "0")]
REPORT = """_unit_id,_golden,_missed,_tainted,_worker_id,holds,holds_gold,question
1,true,,false,a,yes,yes,Is it?
1,true,true,false,b,no,yes,Is it?
2,false,,false,a,no,,Is it?
2,false,,true,spammer,yes,,Is it?
3,false,,false,b,no,yes,Is it?
"""


@pytest.fixture
def read(tmp_path):
    def from_text(text, **layout):
        (tmp_path / "judgments").write_text(text, encoding="utf-8", newline="")
        return read_judgments(tmp_path / "judgments", JudgmentLayout(**layout))

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        "question,worker,answer\n" + "".join(",".join(row) + "\n" for row in TRIPLES),
        "\ufeffBatch 1\r\n\r\nLabel;Annotator ID;Task\r\n" + "".join(";".join(row[::-1]) + "\r\n" for row in TRIPLES),
        "".join(json.dumps({"item": int(i), "worker": w, "label": int(a)}) + "\n" for i, w, a in TRIPLES),
        "1,1,\n0,,0\n,1,0\n",
        "1,1,nan\n0,NaN,0\n#N/A,1,0\n",
        "1\t1.0\t\n0.0\t\t0\n\t1\t0",
    ],
)
def test_every_format_gives_the_same_judgments(read, text):
    assert read(text).triples == TRIPLES


def test_an_empty_row_of_a_matrix_is_an_item(read):
    assert read("a,a\n\n,\nb,a\n", format="matrix").triples == read("a,a\n,\n,\nb,a\n\n").triples
    assert {item for item, _, _ in read("a,a\n,\n,\nb,a\n").triples} == {"0", "3"}


def test_na_is_a_label_among_words(read):
    assert [answer for _, _, answer in read("item,worker,answer\n1,a,NA\n1,b,capital\n").triples] == ["NA", "capital"]


def test_a_report_gives_controls_and_leaves_out_tainted_rows(read):
    report = read(REPORT)
    assert report.triples == [("1", "a", "yes"), ("1", "b", "no"), ("2", "a", "no"), ("3", "b", "no")]
    assert (report.controls, report.tainted) == ({"1": "yes"}, {"spammer": 1})
    assert read(REPORT.replace("holds_gold", "note"), answer_column="holds").controls == {"1": "yes"}


def test_named_columns_take_precedence(read):
    text = "item,who,answer,sure,id\nx,a,yes,very,7\n"
    assert read(text, item_column="id", worker_column="who", answer_column="sure").triples == [("7", "a", "very")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no judgments"),
        ("question,worker,answer\n,a,1\n", "line 2: the item is empty"),
        ("doc,person,said\n1,a,x\n1,b,x\n", "--item-column"),
        ("".join(f"q{n // 2},w{n % 2},1\n" for n in range(10)), "--format"),
        ("1,1,NA\n0,NA,0\nNA,1,0\n", "if NA means no judgment"),
        ("1,1,\n0,n/a,0\n", "line 2: if n/a means no judgment"),
        ("item,worker,answer\n1,a,1\n1,b,NA\n", "line 3: if NA means no judgment.*--format long"),
        ("item,worker,answer\n1,a,yes\n1,b,#REF!\n", "line 3: if #REF! means"),
        ("1,1\n \n0,1\n", "line 2: a blank line shifts"),
        ("doc,worker,said\n1,a,x\n", "Name them with --item-column"),
        ("first,second\n1,1\n0,1\n", "does not look like a matrix"),
        ('{"item": 1, "worker": 2, "answer": 3}\n{"item": 1, "answer": 3}\n', "line 2: there is no worker"),
        (REPORT.replace("holds_gold", "note"), "--answer-column. The report has: holds, note, question"),
        (REPORT.replace("true,spammer", "maybe,spammer"), "line 5: 'maybe' is neither"),
    ],
)
def test_a_doubtful_file_gets_a_message(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def test_the_command_writes_labels_posteriors_and_competence(disrex, tmp_path, rows_of):
    (tmp_path / "m.csv").write_text("-1,-1,1\n1,1,1\n-1,-1,-1\n=x,=x,\n1,-1,1\n")
    for name, text in {"lines.txt": "\n\n\n\n-1\n", "table.csv": "question,truth\n4,-1\n"}.items():
        (tmp_path / name).write_text(text)
        disrex("mace m.csv --out labels.csv --competence workers.csv --controls", name)
        labels = rows_of(tmp_path / "labels.csv")
        assert [row["label"] for row in labels] == ["-1", "1", "-1", "'=x", "-1"]
        assert [row["control"] for row in labels] == ["false"] * 4 + ["true"]
    assert sum(float(labels[0][f"p_{label}"]) for label in ("-1", "1", "=x")) == pytest.approx(1, abs=1e-5)
    assert max(rows_of(tmp_path / "workers.csv"), key=lambda row: float(row["competence"]))["worker"] == "1"
    printed = disrex("mace m.csv --threshold 0.4").splitlines()
    assert printed[0].startswith("item,label,") and sum(bool(line.split(",")[1]) for line in printed[1:]) == 2


@pytest.mark.parametrize(
    ("options", "controls", "message"),
    [
        ("--controls c.csv", "0\n1\n", "has 2 lines for the 3 of m.csv"),
        ("--controls c.csv", "item,label\nq1,1\n", "labels no item"),
        ("--controls c.csv", "item,label\n1,1\n1,0\n", "line 3: 1 already has"),
        ("--out m.csv", "", "is also an input"),
        ("--out c.csv --competence c.csv", "", "a file of its own"),
        ("--threshold 90", "", "between 0 and 1"),
    ],
)
def test_the_command_refuses_mistakes(disrex, tmp_path, options, controls, message):
    (tmp_path / "m.csv").write_text("1,1\n0,0\n1,0\n")
    (tmp_path / "c.csv").write_text(controls)
    assert message in disrex(f"mace m.csv {options}", fails=True)


def test_another_runs_labels_are_kept(disrex, tmp_path):
    for text in ("1,1\n0,0\n", "1,1\n0,0\n", "0,0\n1,1\n"):
        (tmp_path / "m.csv").write_text(text)
        disrex("mace m.csv --out labels.csv")
    assert sorted(path.name for path in tmp_path.glob("labels*")) == ["labels.csv", "labels.earlier-1.csv"]


def test_a_workers_name_is_the_same_in_any_case(read):
    triples = read("item,worker,label\nq,Éva,yes\nQ,éVA ,no\nq,Ivo,no\nr,Ｉｖｏ,no\n").triples
    assert triples == [("q", "Éva", "yes"), ("Q", "Éva", "no"), ("q", "Ivo", "no"), ("r", "Ivo", "no")]
