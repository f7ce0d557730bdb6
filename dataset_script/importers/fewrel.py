"""FewRel's files: one JSON object that lists each relation's sentences."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...common.errors import UserError
from ...common.files import open_text, read_whole
from ..kb.identifiers import given_id
from .instances import Instance, marked_sentence
from .joined_tokens import JoinedTokens
from .marks import Mark, whole_number
from .records import Records, whole_characters

FEWREL_START = re.compile(r'\{\s*"[^"]*"\s*:\s*\[\s*\{\s*"(tokens|h|t)"\s*:\s*\[')


def fewrel_records(path: Path) -> Records:
    with open_text(path) as text:
        written = read_whole(text, path)
    try:
        relations = whole_characters(json.loads(written), written)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: the JSON is cut off or damaged ({error}).") from None
    if isinstance(relations, UserError):
        raise UserError(f"{path}: {relations}.")
    if not isinstance(relations, dict) or not all(isinstance(own, list) for own in relations.values()):
        raise UserError(f"{path}: expected one JSON object, with a list of sentences for each relation.")
    for relation, sentences in relations.items():
        yield from ((1, (relation, fields)) for fields in sentences)


def from_fewrel(record: tuple[str, Mapping[str, Any]]) -> Instance:
    relation, fields = record
    joined = JoinedTokens(fields["tokens"])
    (head_id, head), (tail_id, tail) = (_entity(fields[key], joined) for key in ("h", "t"))
    return marked_sentence(joined.text, relation, head, tail, (head_id, tail_id))


def _entity(entity: Any, joined: JoinedTokens) -> tuple[str | None, Mark]:
    """Of several mentions, the first counts, as in FewRel's own code. Each lists all its tokens."""
    name, identifier, (places, *_) = entity
    return given_id(identifier), joined.mark(places[0], whole_number(places[-1]) + 1, str(name))
