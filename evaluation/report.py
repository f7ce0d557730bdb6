"""The results as one HTML page, which loads nothing and runs no script."""

from pathlib import Path

from ..common.output import replacing
from ..common.pages import page_templates
from ..common.tables import show
from . import tables


def write_report(path: Path, results: tables.Results) -> None:
    templates = page_templates(Path(__file__).parent)
    templates.filters |= {"show": show}
    page = templates.get_template("report.html.jinja").render(
        results=results, systems=tables.systems_of(results), tables=tables
    )
    with replacing(path, keep_earlier=True) as partial:
        partial.write_text(page, encoding="utf-8")
