"""SpERT's sentences, in which CoNLL04 and SciERC are shared: tokens, all their mentions, and their relations."""

from collections.abc import Mapping
from typing import Any

from .joined_tokens import JoinedTokens
from .labelled_documents import GivenEntity, LabelledDocument, from_mentions
from .marks import whole_number


def from_spert(fields: Mapping[str, Any]) -> LabelledDocument:
    joined = JoinedTokens(fields["tokens"])
    mentions = [GivenEntity([joined.mark(own["start"], own["end"])], own.get("type")) for own in fields["entities"]]
    links = [(whole_number(own["head"]), own["type"], whole_number(own["tail"])) for own in fields["relations"]]
    document = from_mentions(joined.text, dict(enumerate(mentions)), links)
    document.sentences = [(0, len(document.text))]
    return document
