"""The build benchmark runs, in miniature. Nothing here is timed."""

import re
import shutil
import sys

import pytest
from processes import CHECKOUT, flags, run

pytestmark = pytest.mark.slow


def test_scaled_inputs_give_what_they_are_meant_to(sample, tmp_path):
    for folder, source in {"text/en": sample["text"][0].removeprefix("en="), "kb": sample["kb"][0]}.items():
        (tmp_path / folder).mkdir(parents=True)
        shutil.copy(source, tmp_path / folder)
    options = ["--rows", "tenfold", "huge-kb", *flags(entities=1_000, facts=3_000)]
    output = run(sys.executable, "-m", "benchmarks.building", tmp_path, *options, cwd=CHECKOUT).stdout
    one, ten, _ = (int(bags.replace(",", "")) for bags in re.findall(r"([\d,]+) bags", output))
    assert ten == 10 * one
    assert re.search(r"huge-kb: 1,\d{3} entities, 3,\d{3} facts", output)
