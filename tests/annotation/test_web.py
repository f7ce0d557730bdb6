"""The server, as a process, over HTTP."""

import http.client
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode, urlsplit

import pytest


def request(url, form=None):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=120)
    try:
        connection.request("POST" if form else "GET", f"{parts.path}?{parts.query}", form and urlencode(form))
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers
    finally:
        connection.close()


def words_on(html):
    return re.findall(r'class="head" dir="auto">(word\d+)<', html)


def filled_in(job, html):
    answers = {f"item{place}": str(job.truth(word)).lower() for place, word in enumerate(words_on(html))}
    return answers | {"page": re.search(r'name="page" value="(\w+)"', html)[1]}


def test_pages_are_private_and_give_no_gold_away(crowd, serve):
    job = crowd()
    _, address, organiser = serve(job.path)
    assert urlsplit(address).hostname == "127.0.0.1"
    job.admit("a", "b")
    mine, theirs = (link.replace("welcome", "work") for link in job.invite("a", "b"))
    _, html, headers = request(mine)

    cards = re.findall(r'<div class="card item".*?</div>\s*</div>', html, re.DOTALL)
    assert len(cards) == 10 and len({re.sub(r"\d+", "", card) for card in cards}) == 1
    assert "gold" not in html.lower() and headers["Referrer-Policy"] == "no-referrer"

    form, token = filled_in(job, html), mine.rpartition("/")[2]
    assert request(theirs, form)[0] == 404
    for path in ("", f"organiser/{token}", "organiser/%C3%A9", f"work/{token[:-1]}", "static/app.py", "docs"):
        assert request(f"{address}/{path}")[0] == 404
    assert request(organiser)[0] == 200 and request(organiser.replace("organiser", "work"))[0] == 404

    status, html, _ = request(mine, form | {"item3": ""})
    assert status == 422 and html.count(" checked") == 9
    assert request(mine, form | {"more": "x" * 20_000})[0] == 413
    assert job.person("a")["judgments"] == 0
    for notice in ("Your answers to page 1 are saved", "Your first answers stand"):
        assert request(mine, form)[2]["Location"] == token
        assert notice in request(mine)[1] and "notice" not in request(mine)[1]
    assert job.person("a")["judgments"] == 9
    job.invite("a", renew=True)
    assert request(mine)[0] == 404


@pytest.mark.parametrize("submits", [True, False])
def test_an_expired_page_is_said_to_be_lost(crowd, serve, submits):
    job = crowd(judgments_per_item=1, page_minutes=0)
    serve(job.path)
    job.admit("slow", "quick")
    link = job.invite("slow")[0].replace("welcome", "work")
    form = filled_in(job, request(link)[1])
    job.answer(job.page("quick"))
    if submits:
        request(link, form)
    html = request(link)[1]
    assert "expired after 0 minutes" in html and "saved" not in html and form["page"] not in html
    request(link, form)
    assert "No answer on it was stored" in request(link)[1] and job.person("slow")["judgments"] == 0


def test_every_page_gives_the_rule_the_time_limit_and_the_hidden_check(crowd, serve):
    job = crowd(facts=True, page_minutes=12)
    serve(job.path)
    job.admit("a")
    (welcome,) = job.invite("a")
    for link in (welcome, welcome.replace("welcome", "work")):
        html = request(link)[1]
        assert "says or clearly implies" in html and "within 12 minutes" in html and "hidden check" in html
    assert "mots surlignés" in request(welcome)[1]


def test_nobody_is_offered_work_that_they_cannot_have(crowd, serve):
    job = crowd(languages=("de", "fr"))
    serve(job.path)
    job.admit("fails", wrong=5, language=["de"])
    job.admit("removed", wrong=3, language=["de", "fr"])
    job.answer(job.page("removed"), miss_gold=True)
    job.admit("fails one", wrong=5, language=["de", "fr"])
    fails, removed, fails_one = job.invite()
    for link, reason in ((fails, "quiz score"), (removed, "no more pages"), (f"{fails_one}?language=de", "quiz score")):
        html = request(link)[1]
        assert reason in html and "/work/" not in html
    assert "Start the quiz in French" in request(fails_one)[1]
    html = request(fails_one.replace("welcome", "work"))[1]
    assert "no pages for you in German now, so this one is in French" in html


def test_the_pages_say_when_all_is_done_and_what_tainted_means(crowd, serve):
    job = crowd(items=9, judgments_per_item=1)
    _, _, organiser = serve(job.path)
    html = request(organiser)[1]
    assert "Invite at least 1 more" in html and "All items are finished" not in html
    job.finish("a")
    html = request(organiser)[1]
    assert "All items are finished" in html and "annotate export" in html and "Invite" not in html
    assert re.search(r"tainted</dt>\s*<dd>They missed too many hidden gold items", html)
    assert "All the work is done" in request(job.invite("a")[0].replace("welcome", "work"))[1]


def test_a_public_address_is_needed_and_used(crowd, serve, disrex):
    job = crowd()
    assert "--base-url" in disrex("annotate serve check.db --host 0.0.0.0", fails=True)
    assert "must look like" in disrex("annotate serve check.db --base-url example.org", fails=True)
    _, address, organiser = serve(job.path, "--base-url", "https://example.org/check")
    (link,) = job.invite("a")
    assert organiser.startswith("https://example.org/check/organiser/")
    html = request(link.replace("https://example.org/check", address))[1]
    assert not re.search(r'(href|src|action)="(/|http)', html)  # so that the proxy's prefix is kept
    assert job.project.column("SELECT count(*) FROM pages") == [0]


def test_fifty_annotators_double_submissions_and_a_kill(crowd, serve):
    job = crowd(items=270)
    server, address, _ = serve(job.path)
    names = [f"simulated {number}" for number in range(50)]
    acknowledged, halfway = [], threading.Event()

    def insist(url, form=None):
        for _ in range(600):
            try:
                return request(url, form)
            except (OSError, http.client.HTTPException):
                time.sleep(0.2)
        raise TimeoutError(url)

    def work(name, link):
        while words_on(html := insist(link)[1]):
            with ThreadPoolExecutor(2) as twice:
                replies = list(twice.map(insist, [link] * 2, [filled_in(job, html)] * 2))
            assert [status for status, _, _ in replies] == [303, 303]
            acknowledged.extend((name, word, job.truth(word)) for word in words_on(html))
            if len(acknowledged) >= 900:
                halfway.set()

    with ThreadPoolExecutor(50) as pool:
        working = pool.map(work, names, [link.replace("welcome", "work") for link in job.invite(*names)])
        assert halfway.wait(120)
        server.kill()
        server.wait()
        assert job.status()["languages"]["fr"]["finished"] < 270
        serve(job.path, port=urlsplit(address).port)
        list(working)

    stored = job.project.run(
        "SELECT name, json_extract(data, '$.head'), answer FROM judgments "
        "JOIN annotators a ON a.id = annotator JOIN items i ON i.id = item"
    )
    assert sorted(map(tuple, stored)) == sorted(acknowledged)
    assert job.project.column("SELECT count(*) FROM answers WHERE gold IS NULL GROUP BY item") == [5] * 270
    assert job.project.column("PRAGMA integrity_check") == ["ok"]


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_on_a_full_disk_the_answers_stay_on_the_page(crowd, serve):
    import resource

    job = crowd()
    server, _, _ = serve(job.path)
    job.admit("a")
    link = job.invite("a")[0].replace("welcome", "work")
    form = filled_in(job, request(link)[1])
    room = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, room[1]))
    status, html, _ = request(link, form)
    assert status == 503 and "could not save" in html and html.count(" checked") == 10
    assert "come back later" in request(link)[1] and job.person("a")["judgments"] == 0
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, room)
    assert request(link, form)[0] == 303 and job.person("a")["judgments"] == 9
