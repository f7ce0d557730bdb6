import re

import pytest
import torch

pytestmark = pytest.mark.slow


def test_every_figure_is_printed_beside_its_baselines(benchmark, encoders):
    with torch.compiler.set_stance("force_eager"):
        output = benchmark("gpu", encoder=encoders("bert"), share=0.005, rounds=1)
    figures = output.split("\n\n")[1:]
    # Each has a ratio for every system and every way of running the product.
    assert [len(re.findall(r"\d\.\d\dx", figure)) for figure in figures] == [4 * 2, 3 * 2, 3 * 1, 4 * 2]
