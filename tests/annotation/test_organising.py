"""The organiser's side: enough gold, advice, items that read the same, ties, and withdrawing gold."""

import pytest

from disrex.annotation.project.protocol import Idle, submit

TWINS = ("largestCity", "biggestCity")


@pytest.fixture
def answer_sheet(disrex, rows_of):
    """Answer a sheet's first rows, and import it. Returns what is printed."""

    def answer(job, name, count=None):
        rows = [row | {"answer": job.truth(row["head"])} for row in rows_of(job.folder / name)[:count]]
        job.write(name, [list(rows[0]), *(row.values() for row in rows)])
        return disrex("annotate import check.db --gold", name)

    return answer


def correct(job, answer, *items):
    rows = [(answer, item.head, item.relation, item.tail) for item in items]
    return job.write("fix.csv", [("answer", "head", "relation", "tail"), *rows])


def test_the_sheet_is_long_enough_for_the_smallest_team(crowd, answer_sheet, disrex):
    job = crowd(facts=True, items=1500, sample=1200, gold=0, judgments_per_item=2)
    assert "at least 144 rows" in disrex("annotate status check.db")  # a quiz of 10, and 134 pages
    assert "too few gold" not in answer_sheet(job, "check.gold.csv", 144)
    job.finish("a", "b")
    assert job.status()["done"]


def test_too_little_gold_is_told_at_once_and_more_candidates_end_the_stall(crowd, answer_sheet, disrex, rows_of):
    job = crowd(facts=True, items=400, gold=0, judgments_per_item=2, quiz_size=2)
    offered = {row["head"] for row in rows_of(job.folder / "check.gold.csv")}
    assert "too few gold items to finish" in answer_sheet(job, "check.gold.csv", 22)
    job.finish("a", "b")
    advice = disrex("annotate status check.db")
    assert "Out of gold: a, b" in advice and "at least 22 more" in advice and "Invite" not in advice

    assert "check.gold-2.csv" in disrex("annotate candidates check.db")
    assert offered.isdisjoint(row["head"] for row in rows_of(job.folder / "check.gold-2.csv"))
    answer_sheet(job, "check.gold-2.csv", 22)
    job.finish("a", "b")
    assert "All items are finished" in disrex("annotate status check.db")


def test_candidates_run_out_with_a_message(crowd, disrex):
    crowd(facts=True, gold=0)
    assert "No candidate is left" in disrex("annotate candidates check.db", fails=True)


def test_status_says_how_many_to_invite(crowd, disrex):
    job = crowd(items=9)
    job.admit("a", "b")
    job.admit("fails", wrong=5)
    assert "Invite at least 3 more" in disrex("annotate status check.db")
    job.finish(*"abcd")
    assert "Invite at least 1 more" in disrex("annotate status check.db")
    job.finish("e")
    assert "annotate export check.db" in disrex("annotate status check.db")


def test_a_language_gets_advice_while_its_people_work_in_another(crowd, disrex):
    job = crowd(gold=12, languages=("de", "fr"), judgments_per_item=1)
    job.admit("a", language=["de", "fr"])
    advice = disrex("annotate status check.db")
    assert "French: Nobody is working on it. These could, but are in another language: a." in advice
    for _ in range(3):
        job.answer(job.page("a"))
    advice = disrex("annotate status check.db")
    assert job.person("a")["state"] == "working" and "Nobody is working" not in advice
    assert "German: Out of gold: a. There are too few gold items" in advice
    assert "candidates check.db --language de" in advice


def test_relations_that_are_worded_alike_are_asked_once_and_share_the_answer(crowd, rows_of):
    job = crowd(facts=True, relations=TWINS, judgments_per_item=1)
    job.finish("a")
    assert job.person("a")["judgments"] == 27 and job.status()["done"]
    assert job.export()["labelled"] == 54
    accepted = {(row["head"], row["relation"]) for row in rows_of(job.folder / "out/facts.csv")}
    assert accepted == {(f"word{n}", relation) for n in range(1, 27, 2) for relation in TWINS}


def test_a_gold_answer_and_an_imported_one_also_hold_for_the_twin(crowd, disrex, rows_of):
    job = crowd(facts=True, items=2, relations=TWINS, judgments_per_item=1)
    job.export()
    gold, judged = (row for row in rows_of(job.folder / "out/items.csv") if row["same_as"])
    sheet = job.write("fix.csv", [("answer", *gold), (True, *gold.values())])
    answers = job.write("in.csv", [("item", "worker", "answer"), (judged["item"], "a", False)])
    assert "All items are finished" in disrex("annotate import check.db", answers, "--gold", sheet)
    job.export()
    labels = sorted((row["head"], row["label"]) for row in rows_of(job.folder / "out/labels.csv"))
    assert labels == sorted([(gold["head"], "true"), (judged["head"], "false")] * 2)

    twin = gold | {"relation": next(name for name in TWINS if name != gold["relation"])}
    job.write("fix.csv", [("answer", *gold), (True, *gold.values()), (False, *twin.values())])
    assert "line 2 gives the same statement another" in disrex("annotate import check.db --gold fix.csv", fails=True)


def test_twins_follow_the_wording(crowd, disrex):
    job = crowd(facts=True, relations=("largestCity", "capital"))
    for statement, items in (("The largest city of {head} is {tail}", 27), ("{tail} governs {head}", 54)):
        (job.folder / "own.toml").write_text(f'relations.capital.statement = "{statement}"')
        disrex("annotate import check.db --instructions own.toml")
        assert job.status()["languages"]["fr"]["items"] == items


def test_a_tie_is_no_label_until_one_more_person_settles_it(crowd, disrex, rows_of):
    job = crowd(items=9, judgments_per_item=2)
    job.finish("a")
    job.admit("b")
    page = job.page("b")
    submit(job.project, page.key, [job.truth(item.head) != (job.number(item.head) < 4) for item in page.items])
    advice = disrex("annotate status check.db")
    assert "tied on 4 of the items" in advice and "Invite at least 1 more" in advice
    assert job.status()["languages"]["fr"]["finished"] == 5
    assert "with tied judgments: 4" in disrex("annotate export check.db --out out")
    labels = {row["head"]: row["label"] for row in rows_of(job.folder / "out/labels.csv")}
    assert labels == {f"word{n}": "" if n < 4 else str(n % 2 == 1).lower() for n in range(9)}

    job.finish("c", "too late")
    assert (job.person("c")["judgments"], job.person("too late")["judgments"]) == (4, 0)
    summary = job.export()
    assert (summary["labelled"], summary["tied"], summary["accepted"]["count"]) == (9, 0, 4)


def test_who_has_only_failed_a_quiz_is_not_said_to_be_working(crowd):
    job = crowd(languages=("de", "fr"))
    job.admit("a", wrong=5, language=["de", "fr"])
    assert job.person("a")["state"] == "invited"
    job.answer(job.page("a"))
    assert job.person("a")["state"] == "working"


def test_a_tie_follows_trust(crowd, disrex):
    job = crowd(items=1, judgments_per_item=2)
    header = ("item", "worker", "answer", "_tainted")
    disrex("annotate import check.db", job.write("in.csv", [header, *((0, w, w != "c", False) for w in "abc")]))
    assert job.status()["done"]
    disrex("annotate import check.db", job.write("in.csv", [header, (0, "a", True, True), (0, "c", False, False)]))
    assert job.status()["languages"]["fr"]["tied"] == 1


def test_a_withdrawn_gold_item_tests_nobody(crowd, disrex, rows_of):
    job = crowd(items=300)
    job.admit("a", wrong=3)
    job.answer(page := job.page("a"), miss_gold=True)
    assert "Tainted: They missed too many" in disrex("annotate status check.db")
    (gold,) = filter(job.is_gold, page.items)
    assert "gold items withdrawn  1" in disrex("annotate import check.db --gold", correct(job, "Withdraw", gold))
    assert job.person("a")["state"] == "working" and job.status()["languages"]["fr"]["judgments"] == 9

    job.admit("b")
    while not isinstance(page := job.page("b"), Idle):
        assert gold not in page.items
        job.answer(page)
    assert job.export()["items"] == 300 and len(rows_of(job.folder / "out/gold.csv")) == 39


def test_a_withdrawn_quiz_item_is_replaced_and_not_scored(crowd, disrex):
    job = crowd()
    job.invite("a", "b")
    quiz = job.page("a")
    disrex("annotate import check.db --gold", correct(job, "withdraw", quiz.items[0]))
    job.answer(quiz, wrong=1)
    assert job.person("a")["quiz"] == {"fr": 1}
    items = job.page("b").items
    assert quiz.items[0] not in items and sorted(job.truth(item.head) for item in items) == [False] * 5 + [True] * 5


def test_a_sampled_item_returns_to_the_queue_when_withdrawn_but_not_when_blank(crowd, disrex, caplog):
    job = crowd(items=1, judgments_per_item=1)
    job.admit("a")
    (item,) = (item for item in job.page("a").items if not job.is_gold(item))
    disrex("annotate import check.db --gold", correct(job, True, item))
    with correct(job, "", item).open("a") as sheet:
        sheet.write("true,word1001,synonym,mot1001\n")
    disrex("annotate import check.db --gold fix.csv")
    assert job.status()["done"] and "answer it with withdraw" in caplog.text
    disrex("annotate import check.db --gold", correct(job, "withdraw", item))
    assert job.export()["labelled"] == 0
    job.finish("a")
    assert job.export()["accepted"]["count"] == 0 and job.status()["done"]
