"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress_bar(
    description: str, total: int | None, unit: str, *, initial: int = 0, show: bool = True, leave: bool = True
) -> tqdm:
    """A bar for work that is left. In a log file it redraws rarely, and one that would vanish is not drawn."""
    in_terminal = sys.stderr.isatty()
    interval = 0.2 if in_terminal else 30
    return tqdm(
        desc=description,
        total=total,
        unit=f" {unit}",
        initial=initial,
        disable=not show or initial == total or not (leave or in_terminal),
        leave=leave,
        mininterval=interval,
        maxinterval=2 * interval,
        dynamic_ncols=True,
    )


def counted(items: Iterable[T], bar: tqdm | None) -> Iterator[T]:
    """The items, each of which advances the bar once it has been used."""
    for item in items:
        yield item
        if bar is not None:
            bar.update()
