"""Progress bars, on standard error."""

import sys

from tqdm import tqdm


def progress_bar(
    description: str, total: int | None, unit: str, *, initial: int = 0, show: bool = True, leave: bool = True
) -> tqdm:
    """A bar that redraws rarely when standard error is a log file."""
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        desc=description,
        total=total,
        unit=f" {unit}",
        initial=initial,
        disable=not show,
        leave=leave,
        mininterval=interval,
        maxinterval=2 * interval,
        dynamic_ncols=True,
    )
