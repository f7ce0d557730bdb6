import sqlite3
from contextlib import closing

import pytest

from disrex.annotation.project.protocol import Idle, Receipt


def tasks(job, page):
    return {item.head for item in page.items if not job.is_gold(item)}


def test_the_quiz_needs_seven_of_ten_and_cannot_be_retaken(crowd):
    job = crowd()
    job.invite("passes", "fails")
    quiz = job.page("fails")
    assert quiz.is_quiz and sorted(job.truth(item.head) for item in quiz.items) == [False] * 5 + [True] * 5
    job.answer(quiz, wrong=4)
    assert job.answer(quiz) == Receipt.REPEATED
    job.answer(job.page("passes"), wrong=3)
    job.invite("fails", renew=True)
    assert job.page("fails") == Idle.FAILED_QUIZ and not job.page("passes").is_quiz


def test_each_page_hides_one_new_gold_item_anywhere(crowd):
    job = crowd(items=300)
    job.invite("a")
    job.answer(quiz := job.page("a"))
    seen, places = {item.head for item in quiz.items}, set()
    while not isinstance(page := job.page("a"), Idle):
        (place,) = [place for place, item in enumerate(page.items) if job.is_gold(item)]
        assert len(page.items) == 10 and seen.isdisjoint(item.head for item in page.items)
        seen |= {item.head for item in page.items}
        places.add(place)
        job.answer(page)
    assert page == Idle.NO_GOLD and job.person("a")["judgments"] == 270 and len(places) > 4


def test_annotators_get_only_their_languages_each_after_its_quiz(crowd):
    job = crowd(items=9, languages=("de", "es", "fr"))
    job.invite("a", language=["German", "fr"])
    pages = []
    while not isinstance(page := job.page("a"), Idle):
        pages.append((page.language, page.is_quiz))
        job.answer(page, wrong=5 * (page.language == "de"))
    assert pages == [("de", True), ("fr", True), ("fr", False)]


def test_a_chosen_language_is_kept_and_a_page_in_another_waits(crowd):
    job = crowd(items=18, languages=("de", "fr"))
    job.invite("a", language=["fr", "de"])
    job.answer(job.page("a"))
    french, pages = job.page("a"), []
    page = job.page("a", "de")
    while page.language == "de":
        pages.append(page.is_quiz)
        job.answer(page)
        page = job.page("a")
    assert pages == [True, False, False] and page == french


@pytest.mark.parametrize(("quiz_errors", "misses"), [(0, 4), (2, 2), (3, 1)])
def test_the_quiz_score_stands_in_for_the_first_gold_answers(crowd, quiz_errors, misses):
    job = crowd(items=90)
    job.admit("a", wrong=quiz_errors)
    for _ in range(misses):
        job.answer(job.page("a"), miss_gold=True)
    assert job.page("a") == Idle.TAINTED


def test_after_ten_pages_hidden_gold_alone_counts(crowd):
    job = crowd(items=180)
    job.admit("a")
    for miss in [False] * 7 + [True] * 3:
        job.answer(job.page("a"), miss_gold=miss)
    assert job.person("a")["state"] == "working"
    job.answer(job.page("a"), miss_gold=True)
    assert job.person("a")["state"] == "tainted"


def test_a_tainted_annotators_items_get_five_other_judgments(crowd, rows_of):
    job = crowd(items=36)
    job.finish("a", "b", "c", "d")
    job.admit("spammer")
    for _ in range(3):
        job.answer(job.page("spammer"), miss_gold=True)
    assert job.status()["languages"]["fr"]["finished"] == 27
    job.answer(job.page("spammer"), miss_gold=True)
    assert job.status()["languages"]["fr"]["finished"] == 0
    job.finish("e", "too late")
    job.export()
    used = [row for row in rows_of(job.folder / "out/judgments.csv") if row["_tainted"] == row["_golden"] == "false"]
    assert sorted((int(row["item"]), row["worker"]) for row in used) == [(i, w) for i in range(36) for w in "abcde"]


def test_correcting_a_gold_answer_restores_trust(crowd, disrex):
    job = crowd()
    job.admit("a", wrong=3)
    job.answer(page := job.page("a"), miss_gold=True)
    assert job.page("a") == Idle.TAINTED
    (gold,) = filter(job.is_gold, page.items)
    row = (not job.truth(gold.head), gold.head, "synonym", gold.tail)
    disrex("annotate import check.db --gold", job.write("fix.csv", [("answer", "head", "relation", "tail"), row]))
    assert job.person("a")["state"] == "working" and job.status()["languages"]["fr"]["judgments"] == 9


def test_an_abandoned_page_is_released(crowd, wait):
    job = crowd(items=9, judgments_per_item=1)
    job.admit("slow", "quick")
    abandoned = job.page("slow")
    assert job.page("slow") == abandoned and job.page("quick") == Idle.NO_ITEMS
    wait(31)
    assert tasks(job, taken := job.page("quick")) == tasks(job, abandoned)
    assert job.answer(abandoned, miss_gold=True) == Receipt.EXPIRED and job.answer(taken) == Receipt.SAVED
    assert (job.person("slow")["judgments"], job.person("quick")["judgments"]) == (0, 9)
    assert job.person("slow")["gold_answered"] == 0


def test_a_late_page_counts_for_the_items_that_nobody_has_taken(crowd, wait, disrex):
    job = crowd(items=9, judgments_per_item=1)
    job.admit("slow")
    page = job.page("slow")
    wait(31)
    disrex("annotate import check.db", job.write("in.csv", [("item", "worker", "answer"), (0, "other", 1)]))
    assert job.answer(page) == Receipt.LATE and job.person("slow")["judgments"] == 8


def test_a_late_page_counts_while_nobody_has_taken_it(crowd, wait):
    job = crowd(judgments_per_item=1)
    job.admit("slow")
    page = job.page("slow")
    wait(600)
    assert job.answer(page) == Receipt.SAVED and job.person("slow")["judgments"] == 9


def test_a_replaced_page_shares_nothing_with_its_successor(crowd, wait):
    job = crowd(judgments_per_item=1)
    job.admit("slow", "quick")
    old = job.page("slow")
    wait(31)
    job.page("quick")
    assert {item.head for item in job.page("slow").items}.isdisjoint(item.head for item in old.items)
    assert job.answer(old) == Receipt.RELEASED


def test_invitations(crowd, disrex):
    job = crowd(languages=("de", "fr"))
    assert "--language de fr" in disrex("annotate invite check.db --name a", fails=True)
    assert "no items in es" in disrex("annotate invite check.db --name a --language es", fails=True)
    first, second = job.invite("a", "b", language=["de"], base_url="https://example.org/check/")
    assert first.startswith("https://example.org/check/welcome/") and first != second
    assert job.invite("A") == [first] != job.invite("a", renew=True)
    assert second in disrex("annotate invite check.db")


def test_the_file_is_private_and_records_its_format(crowd, disrex):
    job = crowd()
    assert job.path.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(job.path)) as db:
        assert db.execute("PRAGMA user_version").fetchall() == [(2,)]
        db.execute("PRAGMA user_version = 3")
    assert "newer disrex" in disrex("annotate status check.db", fails=True)
    assert "not a database" in disrex("annotate status gold.csv", fails=True)
    assert "no project at" in disrex("annotate status nonesuch.db", fails=True)
