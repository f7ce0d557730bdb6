"""The commands behind docs/figures.md. Run them from the checkout: `python -m benchmarks.training --help`."""
