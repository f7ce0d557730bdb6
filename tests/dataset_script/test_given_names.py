import json
import random
import unicodedata
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from disrex.common.errors import UserError
from disrex.dataset_script.documents import read_documents, split_document
from disrex.dataset_script.readers import long_documents

TEXT = "Ulm is in Germany."


def split(path):
    return [split_document(document, "en", Counter()) for document in read_documents(path)]


def written(tmp_path, *records):
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    return tmp_path / "a.jsonl"


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        ({"spans": [{"start": 0, "end": 3, "label": "CITY", "text": "Ulm", "token_start": 0}]}, {(0, 3): "CITY"}),
        ({"ents": [{"start": 10, "end": 17}], "spans": {"sc": []}}, {(10, 17): None}),
        ({"spans": [[0, 3], [10, 17, "LAND"]]}, {(0, 3): None, (10, 17): "LAND"}),
        ({"spans": [[0, 4], [6, 7]]}, {(0, 3): None}),
        ({"spans": []}, {}),
        ({"spans": None}, None),
        ({"entities": [{"mentions": [[0, 3]]}]}, None),
    ],
)
def test_a_record_brings_its_names(tmp_path, fields, names):
    assert [document.names for document in split(written(tmp_path, {"text": TEXT} | fields))] == [names]


def test_parquet_gives_names_and_the_row_of_a_fault(tmp_path):
    rows = [{"text": TEXT, "ents": [{"start": 0, "end": end, "label": "CITY"}]} for end in (3, 99)]
    pq.write_table(pa.Table.from_pylist(rows[:1]), tmp_path / "a.parquet")
    assert split(tmp_path / "a.parquet")[0].names == {(0, 3): "CITY"}
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    with pytest.raises(UserError, match=r"a\.parquet, row 2"):
        split(tmp_path / "a.parquet")


def test_names_keep_their_words_through_cleaning_and_cutting(tmp_path, monkeypatch):
    monkeypatch.setattr(long_documents, "PART_CHARACTERS", 200)
    rng, text, spans = random.Random(0), " \n", []
    for _ in range(500):
        name = rng.choice(["Köln", "São Paulo", "서울", "𝔘lm", "Việt Nam", "Acme. Tools"])
        spelled = unicodedata.normalize(rng.choice(["NFC", "NFD"]), name).replace(" ", rng.choice([" ", "\xa0 "]))
        spans.append([len(text), len(text) + len(spelled), name])
        text += spelled + rng.choice([" ", ".  ", "\r\n\r\n", "\u200b\t", " e\u0301 ", "\xad, "])
    documents = split(written(tmp_path, {"text": text, "spans": spans}))
    found = [(d.text[start:end], label) for d in documents for (start, end), label in d.names.items()]
    assert len(documents) > 10 and found == [(name, name) for *_, name in spans]
    assert all(any(a <= start and end <= b for a, b in d.sentences) for d in documents for start, end in d.names)


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([[10, 19]], "10 to 19 is no stretch of the text, which has 18"),
        ([[-1, 3]], "no stretch"),
        ([[3, 3]], "no stretch"),
        ([{"start": "0", "end": 3}], "no whole numbers"),
        (["Ulm"], "no whole numbers"),
        ([{"start": 0, "end": 2, "text": "Ulm"}], "are 'Ul', not 'Ulm'"),
        ("Ulm", "not a list"),
    ],
)
def test_bad_offsets_are_refused_with_their_line(tmp_path, spans, message):
    with pytest.raises(UserError, match=rf"a\.jsonl, line 2: .*{message}"):
        split(written(tmp_path, {"text": TEXT}, {"text": TEXT, "spans": spans}))
