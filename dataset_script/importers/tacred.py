"""TACRED's objects, whose token offsets include their ends."""

from collections.abc import Mapping
from typing import Any

from .instances import Instance, marked_sentence
from .joined_tokens import JoinedTokens
from .marks import whole_number

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def from_tacred(fields: Mapping[str, Any]) -> Instance:
    tokens = fields["token" if "token" in fields else "tokens"]
    joined = JoinedTokens([_BRACKETS.get(token, token) for token in tokens] if isinstance(tokens, list) else tokens)
    head, tail = (
        joined.mark(fields[f"{role}_start"], whole_number(fields[f"{role}_end"]) + 1) for role in ("subj", "obj")
    )
    return marked_sentence(joined.text, fields["relation"], head, tail)._replace(is_alone=True)
