"""The examples in the docstrings of the public names give the results that they show."""

import doctest
import sys
from pathlib import Path

from disrex.dataset_script import BuildSettings, StoredDataset, build, dataset_statistics, export_dataset, read_recipe
from disrex.dataset_script.documents import read_sentences, register
from disrex.dataset_script.readers import formats
from disrex.dataset_script.readers.pieces import Piece

# `build` writes the dataset that those after it read.
PUBLIC = [BuildSettings, read_recipe, read_sentences, Piece, build, StoredDataset, dataset_statistics, export_dataset]


def test_the_examples_give_their_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for table in ("BY_NAME", "BY_SUFFIX"):
        monkeypatch.setattr(formats, table, getattr(formats, table).copy())
    Path("notes.txt").write_text("Ulm is in Germany.\n")
    Path("facts.csv").write_text("head,relation,tail\nUlm,country,Germany\n")
    for public in (*PUBLIC, register):
        names = dict(vars(sys.modules[public.__module__]))
        example = doctest.DocTestParser().get_doctest(public.__doc__, names, public.__name__, None, None)
        results = doctest.DocTestRunner().run(example)
        assert results.attempted and not results.failed
