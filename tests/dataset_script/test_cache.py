import os
import sys

import pytest
from corpus import build_from, facts, labels, triple
from processes import CHECKOUT, run

from disrex.dataset_script import BuildSettings, StoredDataset, build
from disrex.dataset_script.jobs.cache import Cache, kept_json, source_files
from disrex.dataset_script.readers import pieces
from disrex.dataset_script.text.ner import Recognizer

pytestmark = pytest.mark.slow

KB = [*labels("Ulm Rom Germany"), triple("Ulm", "country", "Germany"), triple("Rom", "country", "Germany")]

KILLED_BUILD = """
import ast, os, pathlib, sys
from disrex.dataset_script import BuildSettings, build
replace, allowed = pathlib.Path.replace, iter(range(int(sys.argv[2])))
pathlib.Path.replace = lambda *paths: os.kill(os.getpid(), 9) if next(allowed, None) is None else replace(*paths)
build(BuildSettings(**ast.literal_eval(sys.argv[1])))
"""


def write_rules(folder, names):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"pattern": name, "label": "GPE"} for name in names.split()])
    nlp.to_disk(folder)
    return f"en={folder}"


def test_other_selection_settings_do_not_run_ner_again(tmp_path, monkeypatch):
    ner, text = write_rules(tmp_path / "rules", "Ulm Rom Germany"), ["Ulm and Rom are in Germany."]
    assert len(facts(build_from(tmp_path, KB, text, ner=ner))) == 6
    monkeypatch.delattr(Recognizer, "find")
    selection = {"min_bags": 1, "max_bags": 1, "na_share": 0, "relations": "country", "seed": 3, "max_entities": 4}
    assert len(facts(build_from(tmp_path, KB, text, ner=ner, out=tmp_path / "other", **selection))) == 1


def test_changed_text_kb_or_pipeline_is_never_served_from_the_cache(tmp_path):
    def pairs(kb, text, names):
        return set(facts(build_from(tmp_path, kb, [text], ner=write_rules(tmp_path / "rules", names), na_share=0)))

    assert pairs(KB, "Ulm or Bad is in Germany.", "Ulm Rom Germany") == {("Ulm", "Germany")}
    assert pairs(KB, "Rom or Bad is in Germany.", "Ulm Rom Germany") == {("Rom", "Germany")}
    renamed = [line.replace("Ulm", "Bad") for line in KB]
    assert pairs(renamed, "Rom or Bad is in Germany.", "Ulm Rom Germany") == {("Rom", "Germany")}
    assert pairs(renamed, "Rom or Bad is in Germany.", "Ulm Bad Germany") == {("Bad", "Germany")}


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
@pytest.mark.parametrize("finished", [3, 7, 12], ids=["reading", "linking", "writing"])
def test_a_killed_build_resumes_and_gives_the_same_rows(sample, dataset, tmp_path, finished):
    settings = sample | {"kb": str(sample["kb"][0]), "out": str(tmp_path / "out"), "cache": str(tmp_path)}
    assert run(sys.executable, "-c", KILLED_BUILD, settings, finished, check=False).returncode == -9
    done = {file: file.stat().st_ino for file in Cache(tmp_path).folder.glob("[!.]*")}
    assert build(BuildSettings(**settings)) == StoredDataset(dataset).record
    assert len(done) == min(finished, 9) and done == {file: file.stat().st_ino for file in done}


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"m", b"n")])
def test_damaged_work_is_done_again(tmp_path, monkeypatch, damage):
    monkeypatch.setattr(pieces, "SHARD_BYTES", 600)  # so that the text has a plan too
    text = [f"Ulm or Rom is in Germany, I said {number} times." for number in range(80)]
    expected = build_from(tmp_path, KB, text, cache=tmp_path).record
    files = [*Cache(tmp_path).folder.glob("[!.]*")]
    assert {file.suffix for file in files} == {".json", ".parquet"}
    for file in files:
        file.write_bytes(damage(file.read_bytes()))
    assert build_from(tmp_path, KB, text, cache=tmp_path).record == expected


def test_a_kept_result_is_used_only_while_it_is_whole(tmp_path):
    path = Cache(tmp_path).path("scores", suffix=".findings")
    assert kept_json(path, lambda: [0.5]) == kept_json(path, lambda: [0.7]) == [0.5]
    path.write_text("[0.6]")
    assert kept_json(path, lambda: [0.7]) == [0.7]


def test_work_that_no_build_used_for_a_month_is_deleted_and_nothing_else(tmp_path):
    cache = Cache(tmp_path)
    files = [tmp_path / "mine.txt", *(cache.path(key, suffix=".json") for key in ("used", "unused"))]
    for file in files:
        file.touch()
        os.utime(file, (0, 0))
    cache.path("used", suffix=".json")
    Cache(tmp_path)
    assert [file.exists() for file in files] == [True, True, False]


def test_all_code_whose_results_are_kept_is_hashed():
    folders = ("common", "dataset_script", "extraction", "modeling")
    hashed = {file.resolve() for file in source_files()}  # the package may be installed by a link
    assert hashed == {file.resolve() for folder in folders for file in (CHECKOUT / folder).rglob("*.py")}
