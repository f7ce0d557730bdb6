"""OpenNRE's objects, with offsets in characters or in tokens, and RELX-Distant's, which differ only in their keys."""

from collections.abc import Mapping
from typing import Any

from ...common.errors import UserError
from ...modeling.sentences import clean
from ..kb.identifiers import given_id
from ..readers.document import public_source
from .instances import Instance, MarkedEntity, language_of, marked_sentence
from .joined_tokens import JoinedTokens
from .marks import Mark, as_counted, whole_number


def from_opennre(fields: Mapping[str, Any]) -> Instance:
    """Offsets count tokens where the object has `token`, and characters where it has `text`."""
    text, tokens = fields.get("text"), fields.get("token", fields.get("tokens"))
    head, tail = _mark(fields, "h"), _mark(fields, "t")
    counts_characters = isinstance(text, str) and (not tokens or (head.fits(text) and tail.fits(text)))
    if not counts_characters:
        if tokens is None:
            raise UserError('expected a "text" string or a "token" list of strings')
        joined = JoinedTokens(tokens)
        text, head, tail = joined.text, joined.mark(*head), joined.mark(*tail)
    head_id, tail_id = (given_id(fields[key].get("id", fields[key].get("entityid"))) for key in ("h", "t"))
    instance = marked_sentence(str(text), fields.get("relation"), head, tail, (head_id, tail_id))
    source = fields.get("source")
    return instance._replace(
        head=_renamed(instance.head, fields["h"]),
        tail=_renamed(instance.tail, fields["t"]),
        language=language_of(fields.get("language")),
        source=public_source(str(source)) if source else None,
        bag=given_id(fields.get("bag")),
    )


def from_relx_distant(fields: Mapping[str, Any]) -> Instance:
    """`category` is the label. It merges several values of `relation`, the raw Wikidata property."""
    spans = [Mark(*map(whole_number, fields[f"entity{n}_indices"]), name=None) for n in (1, 2)]
    text = as_counted(fields["text"], spans)
    # The spans are Wikipedia's links, which may end inside a word.
    head, tail = (Mark(start, end, text[start:end].strip() or None) for start, end, _ in spans)
    ids = given_id(fields.get("entity1")), given_id(fields.get("entity2"))
    instance = marked_sentence(text, fields["category"], head, tail, ids)
    return instance._replace(language=language_of(fields.get("language")))


def _mark(fields: Mapping[str, Any], key: str) -> Mark:
    match fields.get(key):
        case {"pos": [start, end]} as entity:
            name = entity.get("name")
            return Mark(whole_number(start), whole_number(end), name if isinstance(name, str) else given_id(name))
    raise UserError(f'"{key}" must be an object with "pos": [start, end]')


def _renamed(entity: MarkedEntity, given: Mapping[str, Any]) -> MarkedEntity:
    """`disrex export` writes the entity's own name beside a mention that differs from it."""
    name = given.get("entity_name")
    return entity._replace(name=clean(name)) if isinstance(name, str) else entity
