import json
import re
import sys

import pytest
from hub_server import Hub
from processes import DISREX, flags, run

from disrex.dataset_script import BuildSettings, StoredDataset, build
from disrex.modeling import BagRelationModel

DOWNLOAD = """
import json, sys
sys.modules["disrex"] = None  # importing it now fails, as if it were not installed
import datasets
from transformers import AutoModel
datasets.config.USE_PARQUET_EXPORT = False
rows = list(datasets.load_dataset("someone/data", "de", split="test"))
print(json.dumps([rows, AutoModel.from_pretrained("someone/model", trust_remote_code=True).predict(rows)]))
"""


@pytest.fixture
def hub():
    with Hub() as server:
        yield server
        server.shutdown()


def test_push_train_from_the_hub_push_and_download(hub, dataset, encoders, tmp_path):
    options = {"env": hub.environment(tmp_path / "home"), "cwd": tmp_path}
    assert f"{hub.url}/datasets/someone/data" in run(*DISREX, "push", dataset, "someone/data", **options).stdout
    settings = flags(dataset="someone/data", encoder=encoders("bert"), output_dir=tmp_path / "run", max_steps=2)
    run(
        *DISREX,
        "train",
        *settings,
        "--report_to=tensorboard",
        "--push_to_hub",
        "--hub_model_id=someone/model",
        **options,
    )

    for repository in hub.repositories.values():
        assert repository.private and repository.commits == 1
        for name, content in repository.files.items():
            assert str(tmp_path.parent).encode() not in content and not name.startswith("logs"), name
    card = hub.repositories["model", "someone/model"].files["README.md"].decode()
    assert "datasets:\n- someone/data" in card and 'from_pretrained("someone/model")' in card
    assert run(sys.executable, "-c", re.search("```python(.*?)```", card, re.DOTALL)[1], **options).stdout.startswith(
        "["
    )

    rows, predictions = json.loads(run(sys.executable, "-c", DOWNLOAD, **options).stdout)
    assert rows == next(StoredDataset(dataset, "de").batches("test"))
    for remote, local in zip(
        predictions, BagRelationModel.from_pretrained(tmp_path / "run").predict(rows), strict=True
    ):
        assert remote["scores"] == pytest.approx(local["scores"], abs=1e-5)


def test_a_second_push_replaces_the_rows_and_sends_no_other_file(hub, sample, tmp_path):
    folder, env = tmp_path / "disrex", hub.environment(tmp_path / "home")
    for seed in (0, 1):
        record = build(BuildSettings(**sample, out=folder, seed=seed))
        (folder / "private notes.txt").write_text("mine")
        run(*DISREX, "push", folder, "someone/data", "--public", env=env)
    repository = hub.repositories["dataset", "someone/data"]
    others = {name for name in repository.files if not name.startswith(f"data/{record.content_hash}/")}
    assert others == {"README.md", "disrex_dataset.json"} and not repository.private


@pytest.mark.parametrize(("token", "message"), [("", "hf auth login"), ("wrong", "401")])
def test_a_refused_push_says_why(hub, dataset, tmp_path, token, message):
    result = run(*DISREX, "push", dataset, "someone/data", env=hub.environment(tmp_path, token), check=False)
    assert result.returncode == 1 and message in result.stderr and "Traceback" not in result.stderr
