"""The gold sheet's way through LibreOffice Calc and back."""

import csv
import json

import pytest
from processes import run
from programs import installed

from disrex.common.tables import tidy

pytestmark = pytest.mark.slow

FORMULAS = ["=1+1", '=CONCAT("a";"b")', "+44 20 7946", "-ism", "@home", "#N/A"]
NUMBERS = ["007", "1.50", "1,50", "1E5", "50%", "$5", "(12)", "12345678901234567890", "٠٠٧", "TRUE", "wahr", "vrai"]
DATES = ["2001-09-11", "1/2", "3.4.2020", "March 1", "SEPT2", "12:30"]
QUOTES = ['"Heroes"', 'the 12" single', "'s-Hertogenbosch", "'74", "a, b; c", "„Faust“"]
SCRIPTS = ["東京", "القاهرة", "Москва", "दिल्ली", "😀 𠮷"]
NAMES = FORMULAS + NUMBERS + DATES + QUOTES + SCRIPTS
ENGLISH, GERMAN, FRENCH = 1033, 1031, 1036  # LibreOffice's numbers for the languages in which it reads cells


@pytest.fixture(scope="module")
def calc(tmp_path_factory):
    """Open a CSV file, with numbers and dates detected and formulas run, and save it as CSV in UTF-8."""
    soffice, folder = installed("LibreOffice", "soffice", "libreoffice"), tmp_path_factory.mktemp("calc")

    def reopen(path, language=ENGLISH, delimiter=","):
        opening = f"--infilter=Text - txt - csv (StarCalc):44,34,76,1,,{language},false,true"
        saving = f"csv:Text - txt - csv (StarCalc):{ord(delimiter)},34,76"
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        run(soffice, profile, "--headless", opening, "--convert-to", saving, "--outdir", folder, path)
        return (folder / path.name).replace(path.with_name("saved.csv"))

    return reopen


def fact(head, relation, tail):
    """With two sentences, of which the first starts like a formula."""
    evidence = []
    for start in ("=", 'Then, "so"; '):
        text = f"{start}{head} – {tail}"
        spans = {"head": [len(start), len(start + head)], "tail": [len(text) - len(tail), len(text)]}
        evidence.append({"text": text, "language": "en"} | spans)
    return {"head": head, "relation": relation, "tail": tail, "evidence": evidence}


def wording(row):
    return [row[column] for column in ("statement", "sentences", "head", "relation", "tail")]


def test_calc_changes_names_that_nothing_protects(calc, tmp_path):
    (tmp_path / "plain.csv").write_text("=1+1,007,1.50\n")
    assert calc(tmp_path / "plain.csv").read_text().strip() == "2,7,1.5"


@pytest.mark.parametrize(
    ("language", "delimiter", "answers", "relation"),
    [
        (ENGLISH, ",", ("false", "true"), "partOf"),
        (GERMAN, ";", ("falsch", "wahr"), "=part"),
        (FRENCH, "\t", ("faux", "vrai"), "01"),
    ],
)
def test_names_sentences_and_answers_come_back(calc, disrex, rows_of, tmp_path, language, delimiter, answers, relation):
    facts = [fact(head, relation, tail) for head, tail in zip(NAMES, NAMES[1:] + NAMES[:1], strict=True)]
    (tmp_path / "facts.jsonl").write_text("\n".join(map(json.dumps, facts)))
    disrex("annotate create x.db --facts facts.jsonl")

    sheet = tmp_path / "x.gold.csv"
    rows = [row | {"answer": answers[row["head"].isascii()]} for row in rows_of(sheet)]
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])

    # The export's sheet is for correcting, so it makes the same trip.
    for path in (sheet, tmp_path / "out" / "gold.csv"):
        disrex("annotate import x.db --gold", calc(path, language, delimiter))
        disrex("annotate export x.db --out out")
        items, gold = (rows_of(tmp_path / "out" / name) for name in ("items.csv", "gold.csv"))
        assert sorted(tidy(item["head"]) for item in items) == sorted(NAMES)  # a changed row would be a further item
        assert sorted(map(wording, gold)) == sorted(map(wording, rows))
        assert all(row["answer"].lower() == str(row["head"].isascii()).lower() for row in gold)
