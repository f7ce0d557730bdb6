"""What a row in a table of entities says: an entity's name, its aliases and its types."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ...common.errors import UserError
from ...common.languages import language_code
from ...modeling.sentences import clean
from . import counted
from .identifiers import given_id
from .iris import iri_in, resource_in
from .statements import Statement
from .table_cells import aliases_in, types_in


def describe_entity(row: Mapping[str, str], place: str, tally: Counter[str]) -> Iterator[Statement]:
    try:
        language = language_code(row["language"]) if row.get("language") else ""
    except UserError as error:
        raise UserError(f"{place}: {error}") from None
    entity, name, aliases, types = (clean(row.get(role, "")) for role in ("entity", "name", "alias", "type"))
    is_id = "is_id" in row
    if is_id:
        entity = given_id(entity) or ""
    if not (entity and (name or aliases or types)):
        tally[counted.EMPTY_CELL] += 1
        return
    resource = resource_in(entity)
    yield "named", resource, "", ""
    if name and not iri_in(name):
        yield "label", resource, language, name
        if is_id and name != resource and not language:
            yield "key", resource, "", name
    yield from aliases_in(aliases, resource, language)
    yield from types_in(types, resource)
