"""What Prodigy's `db-out` writes for its `rel.manual` recipe."""

from collections.abc import Mapping
from typing import Any

from ...common.errors import UserError
from ...modeling.spans import Span
from . import counted
from .labelled_documents import GivenEntity, LabelledDocument, from_entities, from_mentions
from .marks import Mark, whole_number


def from_prodigy(fields: Mapping[str, Any]) -> LabelledDocument:
    """A relation may also join a token that is in no span."""
    answer = fields.get("answer", "accept")
    if answer not in ("accept", "reject", "ignore"):
        raise UserError(f'"answer" must be accept, reject or ignore, not {answer!r:.40}')
    if answer != "accept":
        document = from_entities("", [], [])
        document.left_out[counted.NOT_ACCEPTED] = 1
        return document
    relations = fields.get("relations") or []
    ends = [relation[end] for relation in relations for end in ("head_span", "child_span")]
    spans = {_span(given): given for given in [*ends, *(fields.get("spans") or [])]}
    mentions = {span: GivenEntity([Mark(*span, own.get("text"))], own.get("label")) for span, own in spans.items()}
    links = [(_span(own["head_span"]), own["label"], _span(own["child_span"])) for own in relations]
    return from_mentions(fields["text"], mentions, links)


def _span(given: Mapping[str, Any]) -> Span:
    return whole_number(given["start"]), whole_number(given["end"])
