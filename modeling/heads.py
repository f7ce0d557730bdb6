"""The bag heads, by name."""

from .errors import ModelInputError
from .head import BagHead
from .head_att import AttentionHead

HEADS: dict[str, type[BagHead]] = {"att": AttentionHead}


def head_class(name: str) -> type[BagHead]:
    if name not in HEADS:
        raise ModelInputError(f"There is no head {name!r}. The heads are: {', '.join(HEADS)}.")
    return HEADS[name]
