"""The report, as Chromium shows and prints it."""

import json
import random
import re

import pypdfium2
import pytest

from disrex.dataset_script import ImportSettings, import_dataset
from disrex.evaluation import EvaluateSettings, evaluate_model

RELATIONS = ["locatedInTheAdministrativeTerritorialEntityOf", *(f"relation{number}" for number in range(59))]
# The figures that break over two lines, or reach past their cell or their card.
SPOILT_FIGURES = """() => [...document.querySelectorAll("td")].filter(cell => {
    const range = document.createRange();
    range.selectNodeContents(cell.firstChild);
    const lines = range.getClientRects(), right = element => element.getBoundingClientRect().right + 0.5;
    return lines.length != 1 || lines[0].right > Math.min(right(cell), right(cell.closest(".card")));
}).map(cell => cell.textContent)"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Write the report of so many guessing systems, on more relations than fit a sheet of paper."""
    folder, chance = tmp_path_factory.mktemp("report"), random.Random(0)
    bags = {f"h{number:03}": relation for number, relation in enumerate(RELATIONS * 3)}
    with (folder / "test.txt").open("w") as file:
        for head, relation in bags.items():
            entities = {"h": {"id": head, "pos": [0, 4]}, "t": {"id": "X", "pos": [13, 14]}}
            line = {"text": f"{head} lies in X", "relation": relation, "language": chance.choice(["de", "en"])}
            print(json.dumps(line | entities), file=file)
    import_dataset(ImportSettings(test=folder / "test.txt", out=folder / "data"))

    def write(count):
        systems = [folder / f"multilingual_encoder_with_seed_{number}.jsonl" for number in range(count)]
        for path in systems:
            lines = [
                {"head_id": head, "tail_id": "X", "language": language}
                | {"scores": {name: chance.random() for name in (relation, chance.choice(RELATIONS))}}
                for head, relation in bags.items()
                for language in ("all", "de", "en")
            ]
            path.write_text("\n".join(map(json.dumps, lines)))
        evaluate_model(EvaluateSettings(systems, folder / "data", report=folder / "report.html", bootstrap=10))
        return (folder / "report.html").as_uri()

    return write


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        yield page


@pytest.mark.parametrize("systems", [1, 2, 4, 9])
def test_every_figure_is_whole_and_in_view_at_any_width(report, page, systems):
    page.goto(report(systems))
    assert page.locator("td:visible").count() > 300 * systems
    for width in (320, 390, 660, 1024, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.evaluate(SPOILT_FIGURES) == []


def test_dark_mode_is_for_the_screen_only(report, page):
    page.goto(report(1))
    for media, background in (("screen", "rgb(20, 23, 28)"), ("print", "rgb(255, 255, 255)")):
        page.emulate_media(media=media, color_scheme="dark")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == background


@pytest.mark.parametrize("paper", ["A4", "Letter", "A5"])
def test_print_has_the_mistakes_and_keeps_headings_with_their_content(report, page, paper):
    page.goto(report(2))
    headings = {"".join(text.split()) for text in page.locator("h2, h3, section > .lead, thead").all_text_contents()}
    sheets = [sheet.get_textpage().get_text_bounded() for sheet in pypdfium2.PdfDocument(page.pdf(format=paper))]
    assert len(re.findall(r"Predicted:", "".join(sheets))) == 2 * 20
    endings = ["".join(sheet.split()) for sheet in sheets]
    assert headings and [ending[-60:] for ending in endings if ending.endswith(tuple(headings))] == []


def test_highlights_are_printed_though_backgrounds_are_off(report, page):
    page.goto(report(1))
    page.add_style_tag(content="mark { border: 0 !important; }")
    *_, last = pypdfium2.PdfDocument(page.pdf(print_background=False))
    pixels = last.render(rev_byteorder=True).to_numpy().astype(int)
    red, blue = pixels[..., 0], pixels[..., 2]
    fills = pixels[..., :3].min(axis=-1) > 180
    assert (fills & (blue - red > 30)).sum() > 200 and (fills & (red - blue > 30)).sum() > 100


def test_systems_stand_side_by_side_with_the_best_in_bold(small, page, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("head_id,tail_id,relation,score\nc,X,died,0.9\n")
    evaluate_model(EvaluateSettings([small[0], other], small[1], report=tmp_path / "report.html"))
    page.goto((tmp_path / "report.html").as_uri())

    def table(title):
        return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))

    def rows(title):
        return [row.split("\t") for row in table(title).locator("tr").all_inner_texts()]

    assert page.inner_text("h1") == "Evaluation of system.jsonl, other.csv on data"
    assert rows("F1 by relation") == [
        ["relation", "facts", "system.jsonl", "other.csv"],
        ["died", "3", "0.000", "0.500"],
        ["born", "2", "0.667", "0.000"],
    ]
    assert table("F1 by relation").locator(".best").all_inner_texts() == ["0.500", "0.667"]
    assert rows("micro-F1 by language")[1:] == [
        ["de", "2", "0.500", "-"],
        ["en", "4", "0.571", "-"],
        ["fr", "0", "-", "-"],
    ]
