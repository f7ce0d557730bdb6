import json
import sys

import pytest
from processes import DISREX, run

from disrex.cli.main import main
from disrex.dataset_script import StoredDataset


def test_help_and_settings_import_nothing_heavy():
    code = "import sys, disrex.cli.main, disrex.modeling; print({'torch', 'datasets', 'numpy'} & set(sys.modules))"
    assert run(sys.executable, "-c", code).stdout.strip() == "set()"


def test_build_takes_repeated_options_in_either_spelling(sample, dataset, tmp_path, capsys):
    first, *rest = sample["text"]
    options = ["--kb", str(sample["kb"][0]), "--ner", "none", "--min-bags", "2", "--na_share", "0.5"]
    assert main(["build", "--text", first, "--text", *rest, *options, "--out", str(tmp_path)]) == 0
    assert StoredDataset(tmp_path).record.content_hash == StoredDataset(dataset).record.content_hash
    assert "Wrote 4 relations and NA, in de, en, es, fr." in capsys.readouterr().out


def test_json_is_all_that_is_printed(trained, dataset):
    results = json.loads(run(*DISREX, "evaluate", trained, "--dataset", dataset, "--json").stdout)
    assert {"auc", "micro_f1", "macro_f1", "best_micro_f1", "p@100"} <= set(results)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("build --text wiki.txt --kb kb.nt", "--text en=wiki.txt"),
        ("build --text en=wiki.txt --kb kb.nt", "No files found at wiki.txt"),
        ("build --text en=a --kb b --na-share 70", "na_share must be below 1"),
        ("import", "Nothing to import"),
        ("train --output_dir x", "no dataset folder at disrex"),
        ("train --output_dir x --head nonesuch", "The heads are"),
        ("train --output_dir x --preset paper-att --epochs 0", "epochs must be at least 1"),
        ("push . someone/x", "neither a disrex dataset"),
    ],
)
def test_a_mistake_gets_a_message(command, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(command.split()) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
