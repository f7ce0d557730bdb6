"""Showing a sentence's two entities on a page."""

import itertools
from collections.abc import Iterator, Sequence


def highlighted(text: str, head: Sequence[int], tail: Sequence[int]) -> Iterator[tuple[str, str]]:
    """The text in runs, each with what it is part of: `head`, `tail`, both or nothing."""
    spans = {"head": head, "tail": tail}
    for start, end in itertools.pairwise(sorted({0, *head, *tail, len(text)})):
        yield text[start:end], " ".join(role for role, span in spans.items() if span[0] <= start < span[1])
