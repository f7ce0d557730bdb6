import json
import shutil
import sys

import numpy as np
import pytest
from processes import flags, run

from disrex.cli.main import main
from disrex.common.formats import DATASET, MODEL
from disrex.dataset_script import BuildSettings, build
from disrex.evaluation import EvaluateSettings, evaluate_model
from disrex.evaluation.published import paper_figures
from disrex.training import ReproduceSettings, reproduce

pytestmark = pytest.mark.slow


def test_the_protocol_runs_resumes_and_stands_beside_the_paper(dataset, encoders, tmp_path, capsys, monkeypatch):
    data, out = shutil.copytree(dataset, tmp_path / "data"), tmp_path / "out"
    command = ["reproduce", str(data), "--out", str(out), "--encoder", str(encoders("bert")), "--max-steps", "2"]
    assert main([*command, "--json"]) == 0
    systems = json.loads(capsys.readouterr().out)["systems"]
    assert list(systems) == ["paper-pcnn", "paper-att", "paper-mnre", "default"]
    assert all(
        list(system["figures"]) == ["all", "de", "en", "es", "fr"] and system["cut"] for system in systems.values()
    )
    assert not any(system["published"] for system in systems.values())
    pcnn = MODEL.read(out / "paper-pcnn-de")["settings"]
    assert (pcnn["language"], pcnn["optimizer"], pcnn["learning_rate"]) == ("de", "sgd", 0.1)
    german = evaluate_model(EvaluateSettings(out / "paper-mnre", data, language="de", bootstrap=0))
    assert systems["paper-mnre"]["figures"]["de"][:2] == pytest.approx(
        [german["auc"], german["best_micro_f1"]], abs=0.02
    )
    assert len(list(out.glob("*.html"))) == 7

    record = DATASET.read(data)
    record["settings"]["release"] = "disrex"
    DATASET.write(data, record)
    for step in ("whole_run.fit", "reproducing.score_model"):
        monkeypatch.setattr(f"disrex.training.{step}", lambda *_: pytest.fail("finished work was done again"))
    assert main(command) == 0
    printed = capsys.readouterr().out
    assert f"{systems['paper-mnre']['figures']['all'][0]:.3f} (0.817)" in printed
    assert "Its split is not this one" in printed and "Unlike the paper: encoder" in printed


def test_several_processes_train_each_system_and_one_reports(dataset, encoders, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2", "-m", "disrex.cli"]
    options = flags(out=tmp_path, encoder=encoders("bert"), max_steps=1)
    result = run(*launch, "reproduce", dataset, *options, "--json", "--systems", "paper-att", "default")
    assert list(json.loads(result.stdout)["systems"]) == ["paper-att", "default"]
    assert result.stderr.count("on 2 x cpu") == 2 and result.stderr.count("== default ==") == 1
    assert len(list(tmp_path.glob("*.html"))) == 2


def test_it_works_without_na(sample, encoders, tmp_path):
    build(BuildSettings(**sample | {"na_share": 0.0}, out=tmp_path / "data"))
    settings = {"encoder": encoders("bert"), "max_steps": 1, "systems": ["paper-att"]}
    system = reproduce(ReproduceSettings(tmp_path / "data", out=tmp_path / "out", **settings))["systems"]["paper-att"]
    assert system["figures"]["all"][2] == pytest.approx(system["analyses"]["all"]["macro_f1"])
    assert system["analyses"]["all"]["languages"]["all"]["errors"]["spurious"] == 0


def test_languages_are_pooled_and_macro_f1_counts_na_as_zero():
    first = np.array([[0, 0.9, 0.1], [0, 0.1, 0.2]]), np.array([[0, 1, 0], [1, 0, 0]], dtype=bool), 0.5
    second = np.array([[0, 0.05, 0.15]]), np.array([[0, 0, 1]], dtype=bool), 0.12
    auc, micro, macro = paper_figures([first, second])
    assert (auc, micro, macro) == pytest.approx((0.5 + 0.5 * (1 / 2 + 2 / 3) / 2, 0.8, 2 / 3))
