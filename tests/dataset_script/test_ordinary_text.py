"""No ordinary text is dropped for its length, its case or its brackets."""

import json
import textwrap
from collections import Counter

import pytest
from corpus import dump, page

from disrex.common import files, json_lines
from disrex.common.errors import UserError
from disrex.dataset_script.documents import read_documents, read_sentences
from disrex.dataset_script.readers import long_documents, plain_text, wikiextractor

SENTENCES = [f"Dr. Ana Brel was in St. Louis on day {number}." for number in range(300)]
LINE = " ".join(SENTENCES)
LONG = {
    "a.txt": LINE,
    "a.md": LINE,
    "a.jsonl": json.dumps({"text": LINE}),
    "a.json": json.dumps([{"text": SENTENCES[0]}, {"text": " ".join(SENTENCES[1:])}], indent=1),
    "a.csv": f"text\n{LINE}",
    "wiki_00": f'<doc id="1" title="A">\n{LINE}\n</doc>',
    "dump.xml": dump([page("A", LINE)]),
}


def read(tmp_path, name, content, tally=None):
    (tmp_path / name).write_text(content, encoding="utf-8")
    return [sentence.text for sentence in read_sentences(tmp_path / name, "en", tally)]


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(long_documents, "PART_CHARACTERS", 1_000)
    monkeypatch.setattr(json_lines, "_READ_AHEAD", 100)


@pytest.mark.parametrize("name", LONG)
def test_a_long_document_is_cut_between_sentences(tmp_path, small_parts, name):
    assert read(tmp_path, name, LONG[name]) == SENTENCES
    assert max(len(document.text) for document in read_documents(tmp_path / name)) <= 1_000


@pytest.mark.parametrize(("unit", "size"), [("word ", 1_000), ("字", 1_000), ("One. Two. Three\n", 992)])
def test_a_part_ends_at_the_best_break_that_it_has(tmp_path, small_parts, unit, size):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": unit * 3_000}))
    texts = [document.text for document in read_documents(tmp_path / "a.jsonl")]
    assert "".join(texts) == unit * 3_000 and len(texts[0]) == size


def test_code_that_spans_two_parts_of_markdown_stays_code(tmp_path, small_parts):
    code = "print(1)\n\n" * 300
    assert read(tmp_path, "a.md", f"Ulm is old.\n\n```python\n{code}```\n\nSo is Bonn.") == [
        "Ulm is old.",
        "So is Bonn.",
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", LINE * 3),
        ("a.md", "\n".join(SENTENCES)),
        ("wiki_00", '<doc id="1">\n' + "\n".join(SENTENCES) + "\n</doc>"),
    ],
    ids=["line", "markdown", "doc"],
)
def test_past_the_limit_a_record_is_refused(tmp_path, monkeypatch, name, content):
    for module in (files, wikiextractor):
        monkeypatch.setattr(module, "MAX_RECORD_BYTES", 5_000)
    with pytest.raises(UserError, match=f"{name} has .* which is the limit"):
        read(tmp_path, name, content)


def test_wrapped_lower_case_text_gives_whole_sentences(tmp_path):
    sentences = [f"aspirin treats migraine in most of the adults that trial {number} saw." for number in range(9)]
    paragraph = textwrap.fill(" ".join(sentences), 50)
    assert read(tmp_path, "a.txt", f"{paragraph}\n\n{paragraph}") == sentences * 2


def test_lower_case_messages_on_their_own_lines_stay_apart(tmp_path):
    lines = ["we went to ulm on monday and saw the church", "bonn is next", "it rained all day.", "we like ulm"] * 5
    assert read(tmp_path, "a.txt", "\n".join(lines)) == lines


def test_an_endless_wrapped_paragraph_is_cut_after_a_sentence(tmp_path, monkeypatch):
    monkeypatch.setattr(plain_text, "_PARAGRAPH_LINES", 20)
    sentences = [f"Ana Brel went to the old city of Ulm on the day {'9' * (n % 7 + 1)} of it." for n in range(300)]
    tally = Counter()
    assert read(tmp_path, "a.txt", textwrap.fill(" ".join(sentences), 50), tally) == sentences
    assert tally["documents"] > 3


def test_a_wiki_link_in_markdown_reads_as_its_words(tmp_path):
    note = "[[ASA|Aspirin]] treats [[migraine#Causes]].![[pill.png]] [[C#]] has `x[[1]]` and [[gout|*gout*]]."
    assert read(tmp_path, "a.md", note) == ["Aspirin treats migraine.", "C# has x[[1]] and gout."]


BRACKETS = ["The matrix [[1, 2], [3, 4]] is from Ulm.", "Dear {{name}}, see \ufffc here.", "Ulm is old."]


@pytest.mark.parametrize(
    ("fields", "kept"),
    [({}, BRACKETS), ({"revid": "1"}, BRACKETS[2:]), ({"url": "https://en.wikipedia.org/wiki/Ulm"}, BRACKETS[2:])],
)
def test_brackets_are_markup_only_in_a_wiki(tmp_path, fields, kept):
    tally = Counter()
    assert read(tmp_path, "a.jsonl", json.dumps({"text": " ".join(BRACKETS)} | fields), tally) == kept
    assert tally["skipped: wiki markup"] == len(BRACKETS) - len(kept)
