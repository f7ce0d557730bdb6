import textwrap
from collections import Counter

import pytest
from typeset import column, pdf

from disrex.common.errors import UserError
from disrex.dataset_script.documents import read_sentences
from disrex.dataset_script.readers.wrapped_lines import join_lines
from disrex.dataset_script.tallies import Skipped

SENTENCES = [
    f"{person} of the Royal Society went with Dr. Marie Curie from New York City to Buenos Aires in {1900 + year}."
    for year, person in enumerate(["Ada", "Albert Einstein", "José Martí", "Wilhelm Conrad Röntgen"] * 5)
]


def read(tmp_path, *pages, tally=None):
    (tmp_path / "a.pdf").write_bytes(pdf(*pages))
    return [sentence.text for sentence in read_sentences(tmp_path / "a.pdf", "en", tally)]


@pytest.mark.parametrize("width", [30, 47, 80])
@pytest.mark.parametrize("rows", [4, 7, 11])
def test_sentences_go_on_past_headers_and_page_numbers(tmp_path, width, rows):
    lines = textwrap.wrap(" ".join(SENTENCES), width)
    pages = [
        column(["Annual report of the society", "", "", *lines[start : start + rows]]) + column([f"Page {start}"], 40)
        for start in range(0, len(lines), rows)
    ]
    assert read(tmp_path, *pages) == SENTENCES


def test_sentences_go_on_past_notes_and_captions_into_the_next_column(tmp_path):
    lines = textwrap.wrap(" ".join(SENTENCES[:4]), 35)
    left = column(lines[:5]) + column(["A note in small type."], top=600, size=8)
    right = column(["Figure 1: A ship.", "", *lines[5:]], left=300)
    assert read(tmp_path, left + right) == [*SENTENCES[:4], "A note in small type.", "Figure 1: A ship."]


def test_headings_items_and_rows_stay_apart(tmp_path):
    items = ["• Ada Lovelace, who was born in London", "• marie Curie, who was born in Warsaw"]
    rows = [f"Albert Einstein Ulm Germany Europe {year}" for year in range(1900, 1904)]
    body = ["Early life", *textwrap.wrap(SENTENCES[0], 40), *items, "", *rows]
    page = column(["A title in very large type"], top=780, size=16) + column(body)
    assert read(tmp_path, page) == ["A title in very large type", "Early life", SENTENCES[0], *items, *rows]


def test_a_sentence_on_every_page_is_kept_once(tmp_path):
    pages = [column(["Ulm is in Germany.", "", "", sentence]) for sentence in ("So is Bonn.", "So is Kiel.")]
    assert sorted(read(tmp_path, *pages)) == ["So is Bonn.", "So is Kiel.", "Ulm is in Germany."]


def test_a_notes_mark_is_no_part_of_a_name(tmp_path):
    page = [(50, 700, 10, "BRCA1 was found in Utah"), (188, 704, 6, "12"), (196, 700, 10, ", as we said.")]
    assert read(tmp_path, page) == ["BRCA1 was found in Utah, as we said."]


def test_a_scan_is_named_and_scanned_pages_are_counted(tmp_path):
    with pytest.raises(UserError, match=r"a\.pdf has no text"):
        read(tmp_path, *(column(["Scanned with a telephone"], top=20) for _ in range(2)))
    tally = Counter()
    assert read(tmp_path, [], column(["Ulm is old."]), [], tally=tally) == ["Ulm is old."]
    assert tally[Skipped.SCANNED_PAGE] == 2


def test_a_word_is_whole_across_a_page_break(tmp_path):
    first, second = column(["Marie Curie was born in the city of War-"]), column(["saw, in Poland."])
    assert read(tmp_path, first + column(["1"], 40), second) == [
        "Marie Curie was born in the city of Warsaw, in Poland."
    ]


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        ("a hyphen-|ated word", "a hyphenated word"),
        ("in Baden-|Württemberg", "in Baden-Württemberg"),
        ("for 5-|8 or 58 hours", "for 5-8 or 58 hours"),
        ("an x-|ray", "an x-ray"),
        ("drug-|induced, not drug-free", "drug-induced, not drug-free"),
        ("a co-|star, a co-star and a no-|go", "a co-star, a co-star and a no-go"),
        ("Mc-|Donald and McDonald", "McDonald and McDonald"),
        ("pre-|and postnatal", "pre- and postnatal"),
        ("Gegen\u2010|stand gegen two-|year Stand", "Gegenstand gegen two-year Stand"),
        ("1914–|1918 -|an e\ufb03cient", "1914–1918 - an efficient"),
        ("東京で生ま|れた。", "東京で生まれた。"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_if_it_is_the_writers(lines, joined):
    assert list(join_lines([lines.split("|")])) == [joined]
