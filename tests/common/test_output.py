import os
from unittest.mock import Mock

import pytest

from disrex.common.earlier import keep_folder
from disrex.common.errors import UserError
from disrex.common.formats import DATASET, MODEL
from disrex.common.output import check_output, claim, replacing


def test_a_folder_of_another_kind_is_refused(tmp_path):
    MODEL.write(tmp_path, {})
    (tmp_path / ".disrex-partial").mkdir()  # as a killed job leaves it
    with pytest.raises(UserError, match="not a disrex dataset"), claim(tmp_path, DATASET):
        pass
    assert MODEL.read(tmp_path) == {}


def test_a_newer_format_is_refused(tmp_path):
    DATASET.write(tmp_path, {"format_version": DATASET.version + 1})
    with pytest.raises(UserError, match="newer disrex"), claim(tmp_path, DATASET):
        pass


def test_a_second_job_is_kept_out_and_disturbs_nothing(tmp_path):
    with claim(tmp_path, DATASET) as output:
        with pytest.raises(UserError, match="Another disrex job"), claim(tmp_path, DATASET):
            pass
        assert output.scratch.is_dir()


def test_a_failure_leaves_nothing_behind(tmp_path):
    with pytest.raises(KeyError), claim(tmp_path / "new", DATASET) as output, output.staging() as staged:
        (staged / "half").touch()
        raise KeyError
    assert not list(tmp_path.iterdir())


def test_a_pipe_or_a_link_is_written_through(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with replacing(pipe) as path:
        assert path == pipe
    (link := tmp_path / "link").symlink_to(tmp_path / "file")
    with replacing(link) as path:
        path.write_text("new")
    assert pipe.is_fifo() and link.is_symlink() and (tmp_path / "file").read_text() == "new"


@pytest.mark.parametrize("has_links", [True, False])
def test_another_result_is_kept_and_the_same_one_is_not(tmp_path, monkeypatch, has_links):
    if not has_links:
        monkeypatch.setattr(type(tmp_path), "hardlink_to", Mock(side_effect=PermissionError))
    for text in ("first", "first", "second", "third"):
        with replacing(tmp_path / "found [1].csv", keep_earlier=True) as path:
            path.write_text(text)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "found [1].earlier-1.csv": "first",
        "found [1].earlier-2.csv": "second",
        "found [1].csv": "third",
    }


def test_a_result_stays_private_and_a_killed_jobs_file_goes(tmp_path):
    (out := tmp_path / "out").touch(mode=0o600)
    running, killed = (tmp_path / f".partial-{process}-out" for process in (os.getppid(), 2**22 + 1))
    running.touch()
    killed.touch()
    with replacing(out, keep_earlier=True) as path:
        path.write_text("new")
    assert set(tmp_path.iterdir()) == {out, running} and out.stat().st_mode & 0o777 == 0o600


def test_a_models_own_file_is_no_output(tmp_path):
    MODEL.write(tmp_path, {"files": ["config.json"]})
    for name in ("config.json", "report.html"):
        (tmp_path / name).write_text("{}")
    check_output(tmp_path / "report.html")
    with pytest.raises(UserError, match="part of a model"):
        check_output(tmp_path / "config.json")


@pytest.mark.parametrize(("is_mount", "kept"), [(False, "run.earlier-1"), (True, "run/run.earlier-1")])
def test_a_folders_result_is_kept_on_its_own_disk(tmp_path, monkeypatch, is_mount, kept):
    monkeypatch.setattr(type(tmp_path), "is_mount", lambda _: is_mount)
    (folder := tmp_path / "run").mkdir()
    for name in ("result", "notes"):
        (folder / name).write_text(name)
    keep_folder(folder, ["result", "missing"], tmp_path / "scratch")
    assert [path.read_text() for path in (tmp_path / kept).iterdir()] == [(folder / "result").read_text()]
