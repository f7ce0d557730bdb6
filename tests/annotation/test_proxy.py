"""The server behind a real nginx, set up as docs/annotation.md shows."""

import re
import socket
import subprocess
import time

import pytest
from processes import CHECKOUT, run
from programs import installed

AROUND = """
daemon off;
master_process off;
pid nginx.pid;
error_log error.log;
events {}
http {
    access_log access.log;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    %s
}
"""


def documented_server(folder, port, upstream):
    """The manual's `server` block, with only its addresses and certificate changed."""
    manual = (CHECKOUT / "docs" / "annotation.md").read_text(encoding="utf-8")
    (block,) = re.findall(r"```nginx\n(.*?)```", manual, re.DOTALL)
    ours = {"443": f"127.0.0.1:{port}", "http://127.0.0.1:8000": upstream, "/etc/ssl/example.org": str(folder)}
    assert all(theirs in block for theirs in ours)
    return re.sub("|".join(map(re.escape, ours)), lambda found: ours[found[0]], block)


class Site:
    """A project, its server, and nginx in front of that."""

    def __init__(self, job, serve, folder):
        nginx, openssl = installed("nginx", "nginx"), installed("nginx", "openssl")
        with socket.create_server(("127.0.0.1", 0)) as unused:
            port = unused.getsockname()[1]
        self.job, self.folder, self.address = job, folder, f"https://127.0.0.1:{port}/check"
        self.server, upstream, self.organiser = serve(job.path, "--base-url", self.address)
        certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
        run(openssl, *certificate.split(), cwd=folder)
        (folder / "nginx.conf").write_text(AROUND % documented_server(folder, port, upstream))
        self.nginx = subprocess.Popen([nginx, "-p", folder, "-e", "error.log", "-c", "nginx.conf"])
        while not (folder / "nginx.pid").exists():  # which it writes once it listens
            assert self.nginx.poll() is None, self.logs()
            time.sleep(0.05)

    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("*.log"))


@pytest.fixture
def site(crowd, serve, tmp_path_factory):
    site = Site(crowd(items=9), serve, tmp_path_factory.mktemp("nginx"))
    yield site
    site.nginx.terminate()
    site.nginx.wait()


@pytest.fixture
def page(browser):
    with browser.new_context(ignore_https_errors=True) as context:
        yield context.new_page()


def is_styled(page):
    return page.evaluate("getComputedStyle(document.body).marginTop") == "0px"


def follow(page, control):
    with page.expect_navigation():
        control.click()


def test_an_annotator_and_the_organiser_never_leave_the_prefix(site, page):
    responses = []
    page.on("response", lambda response: responses.append(response))
    page.goto(site.job.invite("a")[0])
    follow(page, page.locator(".button", has_text="Start"))
    follow(page, page.get_by_role("link", name="Instructions"))
    follow(page, page.locator("footer .button"))
    for _ in ("the quiz", "the only page"):
        for item in page.get_by_role("radiogroup").all():
            truth = site.job.truth(item.locator(".statement .head").inner_text())
            item.locator("label", has_text=str(truth)).click()
        assert is_styled(page) and page.inner_text("#count") == "10 of 10 answered"
        follow(page, page.get_by_role("button", name="Submit"))
    assert "saved" in page.get_by_role("status").inner_text()
    person = site.job.person("a")
    assert (person["quiz"], person["judgments"]) == ({"fr": 1}, 9)

    page.goto(site.organiser)
    assert is_styled(page) and "fr 100%" in page.inner_text("main")
    assert [r.url for r in responses if r.status >= 400 or not r.url.startswith(f"{site.address}/")] == []


def test_a_spoilt_link_gets_our_own_page(site, page):
    (link,) = site.job.invite("a")
    for spoilt in (link[:-1], f"{link}/", f"{site.address}/", site.address):
        assert page.goto(spoilt).status == 404
        assert page.inner_text("h1") == "No such page" and is_styled(page)


def test_no_token_reaches_the_logs_even_while_the_server_is_down(site, page):
    (link,) = site.job.invite("a")
    assert page.goto(link).ok
    site.server.kill()
    site.server.wait()
    assert page.goto(link).status == 502
    page.evaluate("fetch('/elsewhere')")  # as a browser asks for the icon of nginx's error page, with a referrer
    site.nginx.terminate()
    site.nginx.wait()
    assert "/elsewhere" in site.logs() and link.rpartition("/")[2] not in site.logs()
