"""A list of facts that a notebook shows with their evidence highlighted."""

from pathlib import Path
from typing import Any

from ...modeling.facts import Fact

_SHOWN = 50


class Facts(list[Fact]):
    """A list in every way. A notebook shows its first facts, each with its best evidence, and so it does a slice."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Facts(found) if isinstance(index, slice) else found

    def _repr_html_(self) -> str:
        from ...common.pages import page_templates

        template = page_templates(Path(__file__).parent).get_template("notebook.html.jinja")
        return template.render(facts=self[:_SHOWN], total=len(self))
