import pytest

MARKUP = "<img src=x onerror=\"document.title='run'\">{{7*7}}" + "long" * 20


def truths(job, page):
    return [job.truth(word) for word in page.locator(".statement .head").all_inner_texts()]


def answers(page):
    """As one letter an item, with a dash for none."""
    values = "items => items.map(item => item.querySelector(':checked')?.value[0] ?? '-')"
    return "".join(page.locator(".item").evaluate_all(values))


def scroll(page, action):
    """Do something that must scroll, and wait until it has."""
    page.evaluate("settled = false; addEventListener('scrollend', () => settled = true, {once: true})")
    action()
    page.wait_for_function("() => settled")


@pytest.fixture
def working(crowd, serve, browser):
    """A first page of items with this many sentences, in a window that shows a few at most."""

    def start(sentences=2, width=1000):
        job = crowd(facts=True, sentences=sentences)
        serve(job.path)
        job.admit("a")
        page = browser.new_page(viewport={"width": width, "height": 700})
        page.goto(job.invite("a")[0].replace("welcome", "work"))
        return job, page

    return start


def test_after_a_reload_keys_go_on_where_they_stopped(working):
    _, page = working()
    page.keyboard.type("ttttt")
    page.reload()
    page.keyboard.type("f")
    assert answers(page) == "tttttf----"


def test_space_and_the_arrows_scroll(working):
    _, page = working()
    for before in (lambda: None, lambda: page.keyboard.type("t"), page.locator("label.true").nth(4).click):
        before()
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        given = answers(page)
        for key in ("ArrowDown", "Space", "ArrowUp"):
            scroll(page, lambda key=key: page.keyboard.press(key))
        assert answers(page) == given


@pytest.mark.parametrize(("sentences", "width"), [(2, 1000), (10, 390)])
def test_after_the_wheel_a_key_answers_the_item_in_view(working, sentences, width):
    _, page = working(sentences, width)
    page.locator("label.true").first.click()
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    seventh = page.locator(".item").nth(6)
    scroll(page, lambda: page.mouse.wheel(0, seventh.bounding_box()["y"] - 5))
    page.keyboard.type("f")
    assert answers(page) == "t-----f---"


def test_who_tabs_to_a_button_keeps_its_keys_while_it_is_in_view(working):
    _, page = working()
    for key in ("Tab", "Tab", "Space", "ArrowRight"):
        page.keyboard.press(key)
    assert answers(page) == "f---------"
    scroll(page, lambda: page.mouse.wheel(0, 900))
    scroll(page, lambda: page.keyboard.press("ArrowDown"))
    assert answers(page) == "f---------"


def test_saved_is_said_once_and_not_above_a_page_that_was_refused(working):
    job, page = working()
    for after in (page.reload, page.get_by_role("button", name="Submit").click):
        page.keyboard.type("".join("t" if truth else "f" for truth in truths(job, page)))
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert "are saved" in page.inner_text("main")
        page.keyboard.type("t")
        after()
        assert "saved" not in page.inner_text("main")
        page.keyboard.type("k")
    assert page.inner_text("#count") == "Not sent: answer item 2"


def test_the_language_chosen_is_the_language_given(crowd, serve, browser):
    job = crowd(languages=("de", "fr"))
    serve(job.path)
    page = browser.new_page()
    page.goto(job.invite("a", language=["fr", "de"])[0])
    for name in ("German", "Start the quiz in German"):
        with page.expect_navigation():
            page.get_by_role("link", name=name).click()
    page.keyboard.type("".join("t" if truth else "f" for truth in truths(job, page)))
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert job.person("a")["quiz"] == {"de": 1} and page.inner_text("header .chip") == "German"


def test_on_a_phone_the_statement_comes_first_and_stays_in_sight(working):
    _, page = working(sentences=10, width=390)
    statement, sentences = page.locator(".statement").first, page.locator(".item").first.locator("li")
    assert statement.bounding_box()["y"] < sentences.first.bounding_box()["y"]
    scroll(page, lambda: page.mouse.wheel(0, sentences.last.bounding_box()["y"] - 300))
    assert sentences.first.bounding_box()["y"] < 0 <= statement.bounding_box()["y"]


def test_from_the_link_to_the_end_by_keyboard(crowd, serve, browser):
    job = crowd(items=9)
    _, _, organiser = serve(job.path)
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.goto(job.invite("<b>a</b>")[0])
    assert page.locator("details").count() == 6 and "Chaque énoncé" in page.inner_text("main")
    with page.expect_navigation():
        page.get_by_role("link", name="Start the quiz").press("Enter")

    for notice in ("You scored 100%", "Your answers to page 1 are saved"):
        keys = ["t" if truth else "f" for truth in truths(job, page)]
        page.keyboard.type("".join([*keys[:3], "f" if keys[3] == "t" else "t"]))
        page.reload()
        assert page.inner_text("#count") == "4 of 10 answered"
        page.keyboard.type("jkk" + "".join(keys[3:]))
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert notice in page.get_by_role("status").inner_text()
    assert page.inner_text("h1") == "Thank you"

    page.goto(organiser)
    assert page.locator("tbody tr > *").all_inner_texts() == ["<b>a</b>", "no items left", "9", "1 of 1", "fr 100%"]
    assert not complaints


@pytest.mark.parametrize("scripts", [True, False])
def test_on_a_phone_text_stays_text(crowd, serve, browser, scripts):
    job = crowd(prefix=MARKUP)
    serve(job.path)
    phone = {"viewport": {"width": 360, "height": 720}, "has_touch": True, "is_mobile": True}
    page = browser.new_page(**phone, java_script_enabled=scripts)
    page.goto(job.invite("a")[0].replace("welcome", "work"))
    assert MARKUP in page.inner_text(".statement") and not page.locator("img").count()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for item, truth in zip(page.get_by_role("radiogroup").all(), truths(job, page), strict=True):
        choice = item.locator("label", has_text=str(truth))
        assert choice.bounding_box()["height"] >= 44
        choice.tap()
    with page.expect_navigation():
        page.get_by_role("button", name="Submit").tap()
    assert job.person("a")["quiz"] == {"fr": 1}
