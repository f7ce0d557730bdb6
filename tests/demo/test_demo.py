import pytest

from disrex.cli.main import main
from disrex.common.errors import UserError
from disrex.demo import DemoSettings, run_demo


@pytest.mark.slow
def test_the_demo_runs_and_says_what_its_sample_is(encoders, tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path), "--encoder", str(encoders("bert"))]) == 0
    printed = capsys.readouterr().out
    assert "model-written sample, not DiS-ReX" in printed and "AUC" in printed
    assert " -> " in printed.partition("sentences that the model has not seen")[2]
    page = tmp_path / "found.html"
    assert str(page) in printed.splitlines()[-1] and 'data-list="facts"' in page.read_text(encoding="utf-8")
    assert all(f'"{kind}"' in page.read_text(encoding="utf-8") for kind in ("City", "Country"))


def test_the_demo_takes_the_option_that_a_finished_training_advises(monkeypatch, tmp_path):
    def train(settings):
        raise UserError(f"overwrite is {settings.overwrite}")

    monkeypatch.setattr("disrex.demo.run.train", train)
    with pytest.raises(UserError, match="overwrite is True"):
        run_demo(DemoSettings(out=tmp_path, overwrite=True))


def test_the_demo_leaves_other_folders_alone(tmp_path, capsys):
    (tmp_path / "model").mkdir()
    assert main(["demo", "--out", str(tmp_path)]) == 1
    assert "not from an earlier demo" in capsys.readouterr().err
    assert [path.name for path in tmp_path.rglob("*")] == ["model"]
