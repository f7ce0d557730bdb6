"""Running commands as users do."""

import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
DISREX = [Path(sys.executable).with_name("disrex")]
LAUNCH = [sys.executable, "-m", "accelerate.commands.launch"]


def run(*command, check=True, **options):
    result = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=600, **options
    )
    assert not check or result.returncode == 0, result.stderr
    return result


def flags(**settings):
    return [str(part) for name, value in settings.items() for part in (f"--{name}", value)]
