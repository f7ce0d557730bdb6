import bz2
import json
import random
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpus import dump, page

from disrex.common.errors import UserError
from disrex.dataset_script.documents import read_sentences, text_format
from disrex.dataset_script.jobs.cache import Cache
from disrex.dataset_script.readers import pieces
from disrex.dataset_script.readers.pieces import InputFile, plan_shards

TEXTS = [f"Köln has the code {random.Random(i).randbytes(100).hex()}." for i in range(1_500)]
CONTENTS = {
    "dump.xml": dump(page("A", text) for text in TEXTS),
    "wiki_00": "".join(f'<doc id="1" title="A">\nA\n{text}\n</doc>\n' for text in TEXTS),
    "a.jsonl": "".join(json.dumps({"text": text}, ensure_ascii=False) + "\r\n" for text in TEXTS),
    "a.txt": "\n".join(TEXTS),
    "corpus.txt": "".join(f"{i}|t|{text}\n{i}|a|\n{i}\t0\t4\tKöln\tCity\t1\n\n" for i, text in enumerate(TEXTS)),
}


def multistream(data):
    return b"".join(bz2.compress(data[start : start + 30_001]) for start in range(0, len(data), 30_001))


@pytest.fixture
def cut(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "SHARD_BYTES", 20_000)
    return lambda path: [piece for _, [piece] in plan_shards([InputFile.at(path)], text_format, Cache(tmp_path))]


def texts(parts):
    return [sentence.text for piece in parts for sentence in read_sentences(piece, "en", Counter())]


@pytest.mark.parametrize("name", CONTENTS)
@pytest.mark.parametrize("compress", [None, multistream, lambda data: bz2.compress(data, 1)])
def test_the_pieces_of_a_file_hold_each_record_once(tmp_path, cut, name, compress):
    path = tmp_path / (f"{name}.bz2" if compress else name)
    path.write_bytes((compress or bytes)(CONTENTS[name].encode()))
    assert len(cut(path)) > 5
    assert texts(cut(path)) == TEXTS


def test_parquet_is_cut_between_row_groups(tmp_path, cut):
    pq.write_table(pa.table({"Text": TEXTS}), tmp_path / "a.parquet", row_group_size=100)
    assert len(cut(tmp_path / "a.parquet")) > 2
    assert texts(cut(tmp_path / "a.parquet")) == TEXTS


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[: data.rindex(b"BZh9")],
        lambda data: data[:50_000] + bytes(100) + data[50_100:],
        lambda data: data.replace(b"BZh9", b"BZx9", 3).replace(b"BZx9", b"BZh9", 2),
    ],
)
def test_a_damaged_multistream_dump_is_an_error_that_names_it(tmp_path, cut, damage):
    (tmp_path / "dump.bz2").write_bytes(damage(multistream(CONTENTS["dump.xml"].encode())))
    with pytest.raises(UserError, match=r"dump\.bz2 is (damaged|cut off)"):
        texts(cut(tmp_path / "dump.bz2"))


def test_a_file_that_changes_while_it_is_read_is_an_error(tmp_path, cut):
    (tmp_path / "a.txt").write_text(CONTENTS["a.txt"], encoding="utf-8")
    planned = cut(tmp_path / "a.txt")
    (tmp_path / "a.txt").write_text("Another text.")
    with pytest.raises(UserError, match="changed during the build"):
        texts(planned)
