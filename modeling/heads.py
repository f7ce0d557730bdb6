"""The bag heads, by name."""

from .errors import ModelInputError
from .head import BagHead
from .head_att import AttentionHead
from .head_avg import AverageHead
from .head_mnre import MultilingualHead
from .head_one import BestSentenceHead
from .head_pairs import PairHead
from .head_pare import PassageHead
from .head_spans import SpanHead

HEADS: dict[str, type[BagHead]] = {
    "pairs": PairHead,
    "spans": SpanHead,
    "att": AttentionHead,
    "mnre": MultilingualHead,
    "avg": AverageHead,
    "one": BestSentenceHead,
    "pare": PassageHead,
}
_BUILT_IN = frozenset(HEADS)


def register_head(name: str, head: type[BagHead]) -> None:
    """Make a head of your own available under a name, in this process.

    Args:
        name: what `TrainSettings(head=...)` then takes. A model with this head loads only where it is registered.
        head: a subclass of `BagHead`.

    >>> register_head("voting", VotingHead)
    >>> train(TrainSettings(output_dir="runs/voting", head="voting")).settings["head"]
    'voting'
    """
    if not (isinstance(head, type) and issubclass(head, BagHead)):
        raise ModelInputError(f"A head is a subclass of BagHead, and {head!r} is not.")
    if name in _BUILT_IN:
        raise ModelInputError(f"{name} is one of disrex's own heads, which saved models need. Choose another name.")
    HEADS[name] = head


def head_class(name: str) -> type[BagHead]:
    if name not in HEADS:
        raise ModelInputError(f"There is no head {name!r}. The heads are: {', '.join(HEADS)}.")
    return HEADS[name]
