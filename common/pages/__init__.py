"""What all our HTML pages share: the stylesheet, the base template and the way to highlight two entities.

A template extends `pages/base.html.jinja`, and imports `highlight` from `pages/highlight.html.jinja`.
A fragment for a notebook includes `pages/highlight.css` alone.
"""

from pathlib import Path

import jinja2

from ..highlighting import highlighted

_FOLDER = Path(__file__).parent


def page_templates(folder: Path) -> jinja2.Environment:
    """The templates in `folder`, with the shared ones under `pages/`. They escape every value."""
    shared = jinja2.PrefixLoader({"pages": jinja2.FileSystemLoader(_FOLDER)})
    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader([shared, jinja2.FileSystemLoader(folder)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": "{:.0%}".format, "number": "{:,}".format}
    templates.globals.update(highlighted=highlighted, stylesheet=stylesheet)
    return templates


def stylesheet() -> str:
    """The whole stylesheet, to put in a page or to serve."""
    return "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in ("style.css", "highlight.css"))
