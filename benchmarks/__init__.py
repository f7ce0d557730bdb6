"""One command for each table in docs/speed.md. Run them from the checkout: `python -m benchmarks.training --help`."""
