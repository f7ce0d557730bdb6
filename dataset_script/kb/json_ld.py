"""Reading JSON-LD. No context is ever fetched."""

import functools
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pyoxigraph import RdfFormat

from ...common.errors import UserError
from ..readers.pieces import Format, Piece
from .json_rows import load_json
from .statements import Statement
from .turtle import read_rdf

_BATCH_NODES = 1_000
_MAX_DEPTH = 100
_MAX_HELD_VALUES = 10_000_000
# Most JSON-LD names this context, which does little but put its terms under one address.
_SCHEMA_ORG = re.compile(r"https?://(www\.)?schema\.org/?")
_SCHEMA_ORG_TERMS = {"@vocab": "http://schema.org/", "id": "@id", "type": "@type", "sameAs": {"@type": "@id"}}


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Statement]:
    document = load_json(piece, functools.partial(_with_own_context, path=piece.path))
    parts = (_as_text(part, piece.path) for part in _parts(document))
    return read_rdf(parts, RdfFormat.JSON_LD, piece, tally)


JSON_LD = Format(_read, None)


def _with_own_context(node: dict[str, Any], path: Path) -> dict[str, Any]:
    if "@context" in node:
        contexts = node["@context"] if isinstance(node["@context"], list) else [node["@context"]]
        node["@context"] = [_terms(context, path) for context in contexts]
    return node


def _terms(context: Any, path: Path) -> Any:
    if not isinstance(context, str):
        return context
    if _SCHEMA_ORG.fullmatch(context):
        return _SCHEMA_ORG_TERMS
    raise UserError(
        f"{path} takes its @context from {context!r:.200}, which is never fetched. Put the context's content in place "
        "of that address, or export the graph as Turtle."
    )


def _parts(document: Any) -> Iterator[Any]:
    """The parser needs 30 times the size of what it is given, so it gets a graph's nodes in batches."""
    if isinstance(document, list):
        for start in range(0, len(document), _BATCH_NODES):
            batch = document[start : start + _BATCH_NODES]
            yield from _parts(batch[0]) if len(batch) == 1 else [batch]
    elif isinstance(document, dict) and isinstance(document.get("@graph"), list):
        for nodes in _parts(document["@graph"]):
            yield document | {"@graph": [nodes] if isinstance(nodes, dict) else nodes}
    else:
        yield document


def _as_text(part: Any, path: Path) -> str:
    """The parser holds a value once for each level above it, and ends the process when memory or stack run out."""
    level, depth, held = [part], 0, 0
    while level:
        depth += 1
        held += depth * len(level)
        if depth > _MAX_DEPTH or held > _MAX_HELD_VALUES:
            raise UserError(f"{path} has nodes that are too large or too deeply nested. Export it as Turtle.")
        level = [child for value in level for child in _children(value)]
    return json.dumps(part)


def _children(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []
