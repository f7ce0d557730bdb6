"""The results as one HTML page, which loads nothing and runs no script."""

from pathlib import Path

import jinja2

from ..common.highlighting import highlighted
from ..common.output import replacing
from ..common.tables import show
from . import tables

REPORT_SIGNATURE = '<meta name="generator" content="disrex">'


def write_report(path: Path, results: tables.Results) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"show": show}
    page = environment.get_template("report.html.jinja").render(results=results, tables=tables, highlighted=highlighted)
    with replacing(path, keep_earlier=True) as partial:
        partial.write_text(page, encoding="utf-8")
