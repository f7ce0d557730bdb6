"""Every way in which the tests depart from the examples as they are written.

Also, a launcher's program runs in this process, a server takes a free port, and an example's old output is removed.
"""

import re

# Commands, and the languages of blocks.
NOT_RUN = {
    r"python3 -m venv|pip install|pytest$": "installs or tests the project, as .ci/run does",
    r"python -m spacy download|hf auth login": "another project's command, which needs the network",
    r"^curl ": "another program, at the default port; test_graphs sends its request",
    r"^nginx$": "another program's configuration",
    r"^bibtex$": "a citation",
}

# These go through the real parser, and no further.
ONLY_PARSED = {
    r"--executor ray": "needs a cluster; tests/dataset_script/test_clusters.py builds on a local one",
    r"benchmarks\.(building|crowd|documents|gpu|mace|scoring|stated|training)": "has its own test",
    r"benchmarks\.extraction": "times several processes, each of which imports torch",
}

# Encoders keep their names, since the stand-in for the Hub serves tiny ones under them.
REPLACED = {
    r"https://": "{web}/",
    r"--recipe paper\b(?!\.)": "--recipe paper.toml --min-bags 2 --ner none",  # its addresses are on {web} too
    r"--workers \d+": "--workers 1",
    r"--sample 300": "--sample 300 --quiz-size 3",  # or the first sheet would use up the sample's few candidates
    r"/shared/cache": "cache",
    r"^((disrex (train|reproduce)|accelerate launch|torchrun) .*)": r"\1 --max_steps 2",
}


def listed(table, example):
    return any(re.search(pattern, example) for pattern in table)


def shrink(text, web):
    for pattern, replacement in REPLACED.items():
        text = re.sub(pattern, replacement.format(web=web), text)
    return text
