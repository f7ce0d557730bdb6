"""A project of disrex 0.1.0 opens whole. Its simulated annotators were part of the way through, one with a page open.

Each of its eight facts is there as `largestCity` and as `biggestCity`, and holds if its number is odd.
"""

import csv
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from disrex import annotation
from disrex.annotation.project.database import Project
from disrex.annotation.project.protocol import Idle, next_page, submit
from disrex.common.errors import UserError

STORED = Path(__file__).with_name("format1") / "annotation"


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(STORED / "check.db", tmp_path))


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def stored(path, query):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


def export(path):
    annotation.export(annotation.ProjectExportSettings(project=path, out=path.parent / "out"))
    return rows(path.parent / "out/labels.csv")


def test_people_links_and_judgments_are_kept(path):
    tokens = stored(path, "SELECT token FROM annotators ORDER BY id")
    status = annotation.status(annotation.StatusSettings(project=path))
    assert status["annotators"] == json.loads((STORED / "status.json").read_bytes())["annotators"]
    invited = annotation.invite(annotation.InviteSettings(project=path))
    assert [(person["link"].rpartition("/")[2],) for person in invited] == tokens

    labels, before = export(path), rows(STORED / "labels.csv")
    assert rows(path.parent / "out/judgments.csv") == rows(STORED / "judgments.csv")
    assert labels[0] == before[0] | {"label": ""}  # a tie, which that release called false
    assert labels[1:6] == before[1:6] and len(labels) == len(before)


def test_the_work_goes_on_from_the_open_page_and_twins_are_asked_once(path):
    ((key,),) = stored(path, "SELECT key FROM pages WHERE state = 'open'")
    annotation.invite(annotation.InviteSettings(project=path, name=["c"]))
    with Project(path) as project:
        assert next_page(project, project.annotator("b")).key == key
        for name in "bac":
            while not isinstance(page := next_page(project, project.annotator(name)), Idle):
                submit(project, page.key, [int(item.head.removeprefix("Land")) % 2 == 1 for item in page.items])
    status = annotation.status(annotation.StatusSettings(project=path))
    assert status["done"] and status["languages"]["en"]["items"] == 8
    labels = sorted((row["head"], row["label"]) for row in export(path))
    assert labels == sorted([(f"Land{n}", str(n % 2 == 1).lower()) for n in range(8)] * 2)


def test_more_candidates_come_from_its_queue(path):
    offered = annotation.offer_candidates(annotation.CandidateSettings(project=path))
    assert offered["candidates"] == {"en": 6}


def test_a_file_that_may_not_be_written_is_exported_and_left_as_it_is(path, monkeypatch):
    access = os.access
    monkeypatch.setattr(os, "access", lambda name, *mode, **more: name != path and access(name, *mode, **more))
    assert len(export(path)) == 16
    assert len(annotation.status(annotation.StatusSettings(project=path))["annotators"]) == 4
    with pytest.raises(UserError, match="readonly"):
        annotation.invite(annotation.InviteSettings(project=path, name=["c"]))
    assert path.read_bytes() == (STORED / "check.db").read_bytes()
