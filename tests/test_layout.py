"""Data moves one way through the folders, and only a model's work imports torch."""

import ast
import sys

import pytest
from processes import CHECKOUT, flags, run

MAY_IMPORT = {
    "common": "",
    "modeling": "",
    "hub_cards": "common",
    "dataset_script": "common hub_cards modeling",
    "annotation": "common dataset_script",
    "evaluation": "common dataset_script modeling",
    "extraction": "common dataset_script modeling evaluation",
    "training": "common dataset_script modeling evaluation hub_cards",
    "demo": "common dataset_script modeling evaluation hub_cards training extraction annotation",
}


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_those_before_it(folder):
    imported = set()
    for path in (CHECKOUT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level == len(path.relative_to(CHECKOUT).parts):
                imported.update([node.module.split(".")[0]] if node.module else [name.name for name in node.names])
    assert imported <= set(MAY_IMPORT[folder].split()) and bool(imported) == bool(MAY_IMPORT[folder])


@pytest.mark.slow
def test_commands_without_a_model_import_no_torch(dataset, tmp_path):
    (tmp_path / "answers.csv").write_text("item,worker,label\n1,a,yes\n1,b,no\n2,a,no\n")
    commands = [
        ["stats", str(dataset)],
        ["export", str(dataset), "--out", "lines"],
        ["mace", "answers.csv"],
        ["annotate", "create", "check.db", *flags(dataset=dataset, sample=5)],
        ["annotate", "status", "check.db"],
    ]
    mistakes = [["extract", "typo", "--text", "en=answers.csv"], ["evaluate", "typo"], ["train", "--output_dir", "x"]]
    code = f"""
import sys
from disrex.cli.main import main
assert not any(map(main, {commands})) and all(map(main, {mistakes}))
assert "torch" not in sys.modules
"""
    run(sys.executable, "-c", code, cwd=tmp_path)
