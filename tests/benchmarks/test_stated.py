"""The benchmark of what sentences state, in miniature."""

import json
import re

from teachers import Doubter


def test_it_scores_a_model_alone_and_with_its_checker(benchmark, reading, tmp_path, monkeypatch):
    teacher = Doubter(monkeypatch, tmp_path / "teacher", "born")
    entities = [{"id": name, "names": [name], "mentions": []} for name in ("Karl Marx", "London")]
    document = {"text": "Karl Marx died in London.", "entities": entities, "facts": [[0, "deathPlace", 1]]}
    (tmp_path / "deaths.jsonl").write_text(json.dumps(document))
    printed = benchmark("stated", reading, tmp_path / "deaths.jsonl", teacher=teacher.folder)
    assert len(re.findall(r"passed +\d+ of 28 ", printed)) == 2  # the sample has three of the cases' relations
    assert len(re.findall(r"deaths.jsonl +1\.000", printed)) == 2 and "Karl Marx died in London." in teacher.claims
