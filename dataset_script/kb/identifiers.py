"""Entities' ids as tables and data frames write them."""

import re
from typing import Any

from ...modeling.sentences import clean

PREFIX_IDS = "An id must name one entity: give each kind a prefix, such as drug-1 and disease-1."

# Taken for an id, one of these would merge every entity that lacks its own. #NV and #N/D are Excel's, translated.
_MISSING = frozenset({"", "-", "?", "null", "nil", "none", "nan", "na", "<na>", "n/a", "#n/a", "#nv", "#n/d", "\\n"})
_WHOLE_FLOAT = re.compile(r"\d+\.0")


def given_id(value: Any) -> str | None:
    """None for a missing id. pandas writes the others of its column as `7.0`, which is `7`."""
    written = clean(str(value))
    if written.casefold() in _MISSING:
        return None
    return written[:-2] if _WHOLE_FLOAT.fullmatch(written) else written
