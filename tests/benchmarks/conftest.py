import importlib
import sys

import pytest
from processes import CHECKOUT, flags


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    """The benchmarks are not installed. They are run from the checkout."""
    monkeypatch.syspath_prepend(CHECKOUT)


@pytest.fixture
def benchmark(monkeypatch, capsys):
    """Run a benchmark in this process, which spares it the import of torch. Returns what it prints."""

    def output(name, *arguments, **options):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments), *flags(**options)])
        importlib.import_module(f"benchmarks.{name}").main()
        return capsys.readouterr().out

    return output
