"""Other programs that tests drive."""

import os
import shutil

import pytest


def installed(name, *commands):
    """The path of the program. Without it the test skips, or fails if DISREX_REQUIRE_<NAME> is set."""
    folders = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])  # where Debian keeps servers
    for command in commands:
        if path := shutil.which(command, path=folders):
            return path
    give_up = pytest.fail if os.environ.get(f"DISREX_REQUIRE_{name.upper()}") else pytest.skip
    return give_up(f"{name} is not on PATH")
