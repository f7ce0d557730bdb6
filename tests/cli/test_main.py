import json
import os
import sys

import pytest
from processes import DISREX, run

from disrex.cli.main import main
from disrex.dataset_script import StoredDataset


def test_help_and_settings_import_nothing_heavy():
    code = "import sys, disrex.cli.main, disrex.modeling; print({'torch', 'datasets', 'numpy'} & set(sys.modules))"
    assert run(sys.executable, "-c", code).stdout.strip() == "set()"


@pytest.mark.parametrize(
    ("given", "count"), [({}, "10000"), ({"GOMP_SPINCOUNT": "5"}, "5"), ({"OMP_WAIT_POLICY": "ACTIVE"}, None)]
)
def test_threads_spin_briefly_unless_the_user_says_otherwise(given, count, monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", dict(given))
    main(["mace", str(tmp_path / "missing.csv")])
    assert os.environ.get("GOMP_SPINCOUNT") == count


def test_build_takes_repeated_options_in_either_spelling(sample, dataset, tmp_path, capsys):
    first, *rest = sample["text"]
    options = ["--kb", str(sample["kb"][0]), "--ner", "none", "--min-bags", "2", "--na_share", "0.5"]
    options += ["--split", "pairs"]
    assert main(["build", "--text", first, "--text", *rest, *options, "--out", str(tmp_path)]) == 0
    assert StoredDataset(tmp_path).record.content_hash == StoredDataset(dataset).record.content_hash
    assert "and NA, in de, en, es, fr." in capsys.readouterr().out


@pytest.mark.slow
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
        ("train --output_dir x --head nonesuch --dataset DATASET", "The heads are"),
        ("train --output_dir x --preset paper-att --epochs 0", "epochs must be at least 1"),
        ("push . someone/x", "neither a disrex dataset"),
    ],
)
def test_a_mistake_gets_a_message(command, message, dataset, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(command.replace("DATASET", str(dataset)).split()) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "Find facts in raw text"),
        ("train --output_dir x --lr 1", "disrex train: unrecognized arguments: --lr 1. Did you mean --learning_rate?"),
        ("evaluate x --reprot r.html", "Did you mean --report?"),
    ],
)
def test_a_mistyped_command_gets_a_hint(command, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(command.split())
    assert message in capsys.readouterr().err


def test_a_wrong_model_is_named_before_any_is_scored(trained, dataset, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("disrex.evaluation.evaluating._score", None)
    monkeypatch.chdir(trained.parent.parent)
    typo = f"{trained.parent.name}/typo"
    for name, message in ((dataset, "is a disrex dataset"), (tmp_path, "no config.json"), (typo, "Beside it")):
        assert main(["evaluate", str(trained), str(name), "--dataset", str(dataset)]) == 1
        assert message in capsys.readouterr().err
