"""Reading OpenNRE lines: one object a line, with `text` or `token`, `h`, `t` and `relation`."""

import ast
import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..common.errors import UserError
from ..common.languages import language_code
from .documents import without_path
from .record import NA

_NO_RELATION = frozenset({"na", "n/a", "no_relation", "other"})
_ESCAPED_SURROGATE = re.compile(r"\\(u|U0000)[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Entity(NamedTuple):
    id: str | None
    name: str
    start: int
    end: int


class Instance(NamedTuple):
    text: str
    language: str | None
    source: str | None
    relation: str
    head: Entity
    tail: Entity


def parse_line(line: str) -> Instance:
    """Offsets count tokens where the line has `token`, and characters where it has `text`."""
    fields = _parse_object(line)
    relation = fields.get("relation")
    if not isinstance(relation, str) or not relation.strip():
        raise UserError('"relation" must be the name of a relation, or NA')
    text, tokens = fields.get("text"), fields.get("token", fields.get("tokens"))
    if isinstance(text, str):
        tokens = None
    elif isinstance(tokens, list) and all(isinstance(token, str) for token in tokens):
        text = " ".join(tokens)
    else:
        raise UserError('expected a "text" string or a "token" list of strings')
    language, source = fields.get("language"), fields.get("source")
    return Instance(
        text=text,
        language=language_code(str(language)) if language else None,
        source=without_path(str(source)) if source else None,
        relation=NA if relation.strip().casefold() in _NO_RELATION else relation.strip(),
        head=_entity(fields, "h", text, tokens),
        tail=_entity(fields, "t", text, tokens),
    )


def _parse_object(line: str) -> dict[str, Any]:
    try:
        fields = json.loads(line)
    except (json.JSONDecodeError, RecursionError) as error:
        # The release calls its lines Python dictionaries. literal_eval reads data, and runs nothing.
        try:
            fields = ast.literal_eval(line.strip())
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            raise UserError(f"expected one JSON object a line ({error})") from None
    if not isinstance(fields, dict):
        raise UserError("expected one JSON object a line")
    if _ESCAPED_SURROGATE.search(line) and _SURROGATE.search(json.dumps(fields, ensure_ascii=False, default=str)):
        raise UserError("it escapes half of a character (a lone surrogate)")
    return fields


def _entity(fields: Mapping[str, Any], key: str, text: str, tokens: Sequence[str] | None) -> Entity:
    match fields.get(key):
        case {"pos": [int() | float() as first, int() | float() as last]} as entity if first % 1 == last % 1 == 0:
            start, end = int(first), int(last)
        case _:
            raise UserError(f'"{key}" must be an object with "pos": [start, end]')
    unit, length = ("characters", len(text)) if tokens is None else ("tokens", len(tokens))
    if not 0 <= start < end <= length:
        raise UserError(f'"{key}" has pos [{start}, {end}], which is no span of {length} {unit} (the end is exclusive)')
    name = str(entity.get("name") or "")
    if tokens is not None:
        start, end = sum(map(len, tokens[:start])) + start, sum(map(len, tokens[:end])) + end - 1
    elif name and _comparable(shown := text[start:end]) != _comparable(name):
        # A name may differ from its mention, but not in these ways.
        if _comparable(" ".join(text.split()[start:end]).strip(".,;:")) == _comparable(name):
            raise UserError(f'"{key}" counts tokens, but offsets into "text" count characters. Give a "token" list')
        if _comparable(unicodedata.normalize("NFC", text)[start:end]) == _comparable(name):
            raise UserError(f'"{key}" counts composed characters, but "text" has decomposed accents. Save it as NFC')
        if _comparable(text[start : end + 1]) == _comparable(name):
            raise UserError(f'"{key}" marks {shown!r}, one character short of {name!r}. The end must be exclusive')
    if not text[start:end].strip():
        raise UserError(f'"{key}" marks nothing but white space')
    identifier = entity.get("id", entity.get("entityid"))
    return Entity(None if identifier in (None, "") else str(identifier), name or text[start:end], start, end)


def _comparable(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
