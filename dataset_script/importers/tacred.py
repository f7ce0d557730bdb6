"""TACRED's objects, whose token offsets include their ends."""

from collections.abc import Mapping
from typing import Any

from .instances import Instance, marked_sentence
from .joined_tokens import JoinedTokens
from .marks import whole_number

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def from_tacred(fields: Mapping[str, Any]) -> Instance:
    tokens = fields["token" if "token" in fields else "tokens"]
    if isinstance(tokens, list):
        tokens = [_BRACKETS.get(token, token) for token in tokens]
    joined = JoinedTokens(tokens)
    head = joined.mark(fields["subj_start"], whole_number(fields["subj_end"]) + 1)
    tail = joined.mark(fields["obj_start"], whole_number(fields["obj_end"]) + 1)
    return marked_sentence(joined.text, fields["relation"], head, tail)._replace(is_alone=True)
