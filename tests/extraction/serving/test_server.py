"""`disrex serve`, as its clients meet it."""

import contextlib
import http.client
import json
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from made_facts import MARKUP
from processes import DISREX

from disrex.cli.main import main
from disrex.extraction import Extractor
from disrex.extraction.serving.schema import Evidence, FoundFact

ULM = "Ulm is a town in Germany."
TEXTS = [(ULM, "en"), ("Karl Marx died in London.", "en"), ("Ulm liegt in Deutschland.", "de"), ("", "en")]


@contextlib.contextmanager
def serving(*arguments):
    with subprocess.Popen([*DISREX, "serve", *arguments, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()  # a background job ignores SIGINT
    assert server.returncode == 128 + signal.SIGTERM


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    path = tmp_path_factory.mktemp("kb") / "facts.csv"
    path.write_text("head,relation,tail\nUlm,country,Germany\n")
    return path


@pytest.fixture(scope="module")
def url(reading, kb):
    with serving(reading, "--kb", kb) as address:
        yield address


def post(url, body, **headers):
    with contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request("POST", "/extract", body, {"Content-Type": "application/json"} | headers)
        answer = connection.getresponse()
        return answer.status, json.load(answer)


def test_twenty_clients_each_get_the_facts_of_their_own_text(url, reading, kb):
    extractor = Extractor(reading, ["en", "de"], kb=kb)
    expected = [(200, {"facts": extractor({language: text})}) for text, language in TEXTS]
    requests = [{"text": text, "language": language} for text, language in TEXTS]
    with ThreadPoolExecutor(20) as clients:
        assert list(clients.map(lambda request: post(url, request), requests * 25)) == expected * 25
    [fact] = expected[0][1]["facts"]
    assert fact["known"] and url.startswith("http://127.0.0.1:")
    assert fact.keys() == FoundFact.model_fields.keys() and fact["evidence"][0].keys() == Evidence.model_fields.keys()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"text": ULM}, "de, en, es, fr"),
        ({"text": ULM, "language": "it"}, "--languages"),
        ({"text": ULM, "language": "Elvish"}, "not a language"),
        ({"text": [ULM], "language": "en"}, "'text'"),
        ({"text": ULM, "lang": "en"}, "'lang'"),
        ('{"text": "Ulm', "not valid JSON"),
        ("", "Content-Type"),
        ('{"text": "Köln", "language": "de"}'.encode("latin-1"), "UTF-8"),
    ],
)
def test_a_bad_request_is_told_its_cause(url, body, cause):
    status, answer = post(url, body)
    assert status == 422 and cause in answer["detail"]


def test_a_large_request_is_refused_unread_however_it_is_sent(url):
    never_sent = post(url, None, **{"Content-Length": str(10**10)})
    in_chunks = post(url, iter([b" " * 100_000] * 11))
    sent_before_reading = post(url, b" " * 30_000_000, Connection="close")
    assert never_sent == in_chunks == sent_before_reading
    assert never_sent[0] == 413 and "1,000,000 bytes" in never_sent[1]["detail"]
    assert post(url, json.dumps({"text": ULM, "language": "en"}).ljust(1_000_000))[1]["facts"]


def test_on_loopback_it_answers_only_to_local_names(url):
    hosts = ("localhost:8000", "[::1]:8000", "example.org")
    assert [post(url, {"text": ULM, "language": "en"}, Host=host)[0] for host in hosts] == [200, 200, 403]


def test_without_a_kb_it_reads_any_language_and_one_needs_no_name(reading):
    with serving(reading, "--languages", "en") as url:
        answers = [post(url, {"text": ULM} | language)[1] for language in ({}, {"language": "Italian"})]
    assert [answer["facts"][0]["evidence"][0]["language"] for answer in answers] == ["en", "it"]


def test_a_taken_port_is_named_before_the_model_loads(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "no-model", "--port", str(taken.getsockname()[1])]) == 1
    assert "--port" in capsys.readouterr().err


def test_the_api_docs_work_without_other_sites(url, browser):
    page, requested = browser.new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(url)
    page.get_by_role("link", name="API docs").click()
    page.locator(".opblock-summary-method").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    assert '"relation": "country"' in page.inner_text(".live-responses-table .highlight-code")
    assert all(address.startswith((url, "data:")) for address in requested)


def test_pasted_text_shows_its_facts_or_the_refusal_on_a_phone(url, browser):
    page = browser.new_page(viewport={"width": 360, "height": 720}, has_touch=True, is_mobile=True, color_scheme="dark")
    page.goto(url)

    def paste(text):
        page.fill("#text", text)
        page.get_by_role("button", name="Find facts").tap()

    paste(f"{ULM}\n{MARKUP}")
    page.locator("#rows tr", has_text="Ulm").first.tap()
    assert page.locator("#evidence mark").all_inner_texts()[:2] == ["Ulm", "Germany"]
    assert not page.locator("img").count() and page.evaluate("document.documentElement.scrollWidth") == 360
    page.tap("#close")
    paste("Nothing.")
    page.locator("#nothing").wait_for()
    page.evaluate("document.getElementById('text').value = 'Ulm. '.repeat(200_001)")
    page.get_by_role("button", name="Find facts").tap()
    assert "1,000,000 bytes" in page.get_by_role("alert").inner_text() and page.is_hidden("#viewer")
