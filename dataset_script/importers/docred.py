"""DocRED's documents: sentences of tokens, entities with all their mentions, and the relations between entities."""

import itertools
from collections.abc import Mapping
from typing import Any

from ...common.errors import UserError
from ...modeling.merging import usual_type
from ..readers.document import public_source
from .joined_tokens import JoinedTokens
from .labelled_documents import GivenEntity, LabelledDocument, from_entities
from .marks import Mark, whole_number


def from_docred(fields: Mapping[str, Any]) -> LabelledDocument:
    if "labels" not in fields:
        raise UserError('it has no "labels", like DocRED\'s own test file, so none of its relations is known')
    sentences = [JoinedTokens(tokens) for tokens in fields["sents"]]
    pieces = [own.text + ("" if own.is_unspaced else " ") for own in sentences]
    starts = [0, *itertools.accumulate(map(len, pieces))]

    def mark(mention: Mapping[str, Any]) -> Mark:
        number = whole_number(mention["sent_id"])
        if not 0 <= number < len(sentences):
            raise UserError(f"a mention is in sentence {number}, but they go from 0 to {len(sentences) - 1}")
        name = mention["name"].rpartition("\n")[2]  # a few start with a list's number, on a line of its own
        first, stop = map(whole_number, mention["pos"])
        try:
            start, end, _ = sentences[number].mark(first, stop, name)
        except UserError:  # no span of the sentence: one more mention that is not at its offsets
            start = end = 0
        return Mark(starts[number] + start, starts[number] + end, name)

    entities = [
        GivenEntity(list(map(mark, mentions)), usual_type(mention.get("type") for mention in mentions))
        for mentions in fields["vertexset"]
    ]
    facts = [(label["h"], label["r"], label["t"]) for label in fields["labels"]]
    document = from_entities("".join(pieces), entities, facts)
    document.sentences = [(start, start + len(own.text)) for start, own in zip(starts, sentences, strict=False)]
    document.source = public_source(str(fields.get("title") or ""))
    return document
