"""What this machine offers."""

import os


def available_cores() -> int:
    """The cores that this process may use, which in a cluster job can be fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
