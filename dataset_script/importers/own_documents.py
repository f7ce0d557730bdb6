"""disrex's own layout of labelled documents: `text`, `entities` with their mentions, and `facts` between those."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...common.errors import UserError
from ..kb.identifiers import given_id
from .instances import language_of
from .labelled_documents import GivenEntity, LabelledDocument, from_entities
from .marks import Mark, whole_number
from .records import Records, json_records


def own_records(path: Path) -> Records:
    """Ids that start anew in each document, such as T1, would join entities that have nothing in common."""
    ids, names = [], set()
    for line, fields in json_records(path):
        yield line, fields
        match fields:
            case {"entities": [{"id": identifier, "names": [name, *_]}, *_]} if given_id(identifier):
                ids.append(given_id(identifier))
                names.add(str(name))
    if len(set(ids)) == 1 and len(names) == len(ids) > 1:
        raise UserError(
            f"In {path}, the id {ids[0]} names another entity in each document. An id must mean the same in all of "
            "them. Without ids, entities go by their first names."
        )


def from_own_document(fields: Mapping[str, Any]) -> LabelledDocument:
    """As true facts, a document needs no text: its entities' names are enough."""
    text = fields.get("text") or ""
    entities = [_entity(entity, text) for entity in fields["entities"]]
    document = from_entities(text, entities, fields["facts"])
    document.language = language_of(fields.get("language"))
    return document


def _entity(entity: Mapping[str, Any], text: str) -> GivenEntity:
    names = entity.get("names") or []
    names = [names] if isinstance(names, str) else list(map(str, names))
    spans = [(whole_number(start), whole_number(end)) for start, end in entity.get("mentions") or []] if text else []
    # A mention need not be one of the names, but one that is may stand inside a word.
    marks = [Mark(start, end, text[start:end] if text[start:end] in names else None) for start, end in spans]
    return GivenEntity(marks, entity.get("type"), given_id(entity.get("id")), names)
