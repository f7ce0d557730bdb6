"""Facts as one page that works offline: a graph beside a table."""

import functools
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import Any, TextIO

import jinja2

from ...common.highlighting import highlighted
from ...common.pages import page_templates
from ...modeling.facts import Fact
from .nodes import Nodes, further_values

_FOLDER = Path(__file__).parent
_SCRIPTS = ("facts.js", "neighbourhoods.js", "layout.js", "drawing.js", "table.js", "viewer.js")


def write_page(file: TextIO, facts: Iterable[Fact]) -> None:
    file.writelines(viewer_templates().get_template("page.html.jinja").generate(lists=page_lists(facts)))


def page_lists(facts: Iterable[Fact]) -> dict[str, list[Any]]:
    """What facts.js reads. Facts share their entities and most of their text, so they name both by number."""
    nodes = Nodes()
    strings: dict[str, int] = {}

    def number(string: str | None) -> int:
        return strings.setdefault(string or "", len(strings))

    def quoted(evidence: dict[str, Any]) -> list[Any]:
        runs = highlighted(evidence["text"], evidence["head"], evidence["tail"])
        lengths = [(len(text), number(roles)) for text, roles in runs]
        return [number(evidence["text"]), number(evidence["language"]), number(evidence.get("source")), lengths]

    rows = []
    for fact in facts:
        head, tail = nodes.ends_of(fact)
        statement = head.number, number(fact["relation"]), tail.number
        evidence = [quoted(own) for own in fact["evidence"]]
        rows.append((*statement, round(fact["score"], 6), fact["known"], evidence, further_values(fact)))
    entities = [(node.key, node.name, node.type, node.kb_id) for node in nodes]
    return {"strings": list(strings), "entities": entities, "facts": rows}


@functools.cache
def viewer_templates() -> jinja2.Environment:
    """A page that shows facts extends `viewer.html.jinja`."""
    templates = page_templates(_FOLDER)
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.globals.update(
        d3=(resources.files("xstatic.pkg.d3") / "data" / "d3.js").read_text(encoding="utf-8"),
        script="\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in _SCRIPTS),
    )
    return templates
