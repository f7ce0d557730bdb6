"""What a table's cells say of an entity: its aliases and its types."""

import re
from collections.abc import Iterator

from .identifiers import given_id
from .iris import ITEM, resource_in
from .relation_names import is_iri
from .statements import Statement

_BETWEEN_NAMES = re.compile("[|;]")


def aliases_in(cell: str, resource: str, language: str = "") -> Iterator[Statement]:
    return (("alias", resource, language, name) for name in _listed(cell))


def types_in(cell: str, resource: str) -> Iterator[Statement]:
    """An IRI or a Wikidata id is a class, which has a name of its own. `NULL` and the like are no types."""
    for name in _listed(cell):
        if is_iri(name) or ITEM.fullmatch(name):
            yield "instance", resource, "", resource_in(name)
        elif given := given_id(name):
            yield "type", resource, "", given


def _listed(cell: str) -> list[str]:
    names = (name.strip() for name in _BETWEEN_NAMES.split(cell))
    return [name for name in names if name]
