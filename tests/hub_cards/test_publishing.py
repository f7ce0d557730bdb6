import json
import re
import shutil
import sys

import pytest
from hub_server import READ_TOKEN, Hub, Repository
from huggingface_hub import ModelCard
from processes import CHECKOUT, DISREX, flags, run

from disrex.common.formats import MODEL
from disrex.dataset_script import BuildSettings, StoredDataset, build
from disrex.modeling import BagRelationModel

pytestmark = pytest.mark.slow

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
    examples = "".join(re.findall("```python(.*?)```", card, re.DOTALL))
    facts, first, second = run(sys.executable, "-c", examples, **options).stdout.splitlines()
    assert facts.startswith("[") and first == second and first.startswith("[")
    results = {result.metric_type: result for result in ModelCard(card).data.eval_results}
    assert (results["auc"].dataset_type, results["auc"].dataset_split) == ("someone/data", "validation")
    assert results["auc"].metric_value == round(MODEL.read(tmp_path / "run")["best"]["metrics"]["auc"], 4)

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
        assert "is public" in run(*DISREX, "push", folder, "someone/data", "--public", env=env).stderr
    repository = hub.repositories["dataset", "someone/data"]
    others = {name for name in repository.files if not name.startswith(f"data/{record.content_hash}/")}
    assert others == {".gitattributes", "README.md", "disrex_dataset.json"} and not repository.private


@pytest.mark.parametrize(("token", "message"), [("", "hf auth login"), ("wrong", "401")])
def test_a_refused_push_says_why(hub, dataset, tmp_path, token, message):
    result = run(*DISREX, "push", dataset, "someone/data", env=hub.environment(tmp_path, token), check=False)
    assert result.returncode == 1 and message in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("language:", "license: cc-by-sa\nlanguage:", '"license" must be one of'),
        ("- de\n", "- xqz\n", 'value "xqz" is not valid'),
        ("language:", "license: [\nlanguage:", "while parsing"),
    ],
)
def test_a_card_that_the_hub_refuses_creates_nothing(hub, dataset, tmp_path, old, new, message):
    card = shutil.copytree(dataset, tmp_path / "data") / "README.md"
    card.write_text(card.read_text().replace(old, new, 1))
    result = run(*DISREX, "push", card.parent, "someone/data", env=hub.environment(tmp_path), check=False)
    assert result.returncode == 1 and message in result.stderr and str(card) in result.stderr
    assert "Traceback" not in result.stderr and not hub.created


@pytest.mark.parametrize(
    ("step", "cause"), [("batch", "storage limit"), ("storage", "RequestTimeout"), ("commit", "Bad")]
)
def test_a_failed_upload_leaves_no_repository_but_one_that_was_there(hub, dataset, tmp_path, step, cause):
    hub.failing = step
    hub.repositories["dataset", "someone/reserved"] = Repository(private=True)
    for name in ("someone/reserved", "someone/new"):
        result = run(*DISREX, "push", dataset, name, env=hub.environment(tmp_path), check=False)
        assert result.returncode == 1 and cause in result.stderr and "Traceback" not in result.stderr
    assert hub.created == ["someone/new"] and list(hub.repositories) == [("dataset", "someone/reserved")]


def test_truncated_weights_are_not_pushed(hub, tmp_path):
    weights = shutil.copytree(CHECKOUT / "tests/released/format1/spans", tmp_path / "model") / "model.safetensors"
    (weights.parent / "README.md").write_text("A card.")
    weights.write_bytes(weights.read_bytes()[:-1])
    MODEL.write(weights.parent, {"files": [weights.name]})
    result = run(*DISREX, "push", weights.parent, "someone/model", env=hub.environment(tmp_path), check=False)
    assert f"{weights} is damaged" in result.stderr and not hub.created


@pytest.mark.parametrize(("language", "created"), [("no", ["someone/model"]), ("xqz", [])])
def test_the_check_before_training_leaves_no_repository(hub, tmp_path, language, created):
    code = f"from disrex.hub_cards.publishing import *; check_model_push('model', ['{language}'], public=False)"
    result = run(sys.executable, "-c", code, env=hub.environment(tmp_path), check=False)
    assert ("does not accept the dataset's languages" in result.stderr) == (not created) == bool(result.returncode)
    assert hub.created == created and not hub.repositories


REVISIONS = """
from disrex.cli.main import main
from disrex.dataset_script import StoredDataset
print(len(StoredDataset("someone/data@v1").record.relations))
assert main("evaluate someone/model@v1 --dataset someone/data@v1 --bootstrap 0".split()) == 0
assert main("train --dataset someone/data@v1 --encoder someone/model@v1 --max_steps 1 --output_dir tuned".split()) == 0
assert main("evaluate someone/model@v2 --dataset someone/data@v1".split()) == 1
"""


def test_a_revision_stands_wherever_a_folder_can(hub, dataset, trained, tmp_path):
    for kind, name, folder in (("dataset", "someone/data", dataset), ("model", "someone/model", trained)):
        hub.repositories[kind, name] = repository = Repository(private=False)
        repository.files = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
        repository.tag("v1")
        repository.files = {}
    result = run(sys.executable, "-c", REVISIONS, env=hub.environment(tmp_path / "home"), cwd=tmp_path)
    assert result.stdout.startswith("5") and "someone/model@v2 is not a folder here" in result.stderr
    card = ModelCard.load(tmp_path / "tuned" / "README.md").data
    assert (card.base_model, card.eval_results[0].dataset_revision) == ("someone/model", "v1")


def test_training_finds_out_first_that_the_token_cannot_write(hub, dataset, encoders, tmp_path):
    hub.repositories["model", "someone/model"] = Repository(private=False)
    settings = flags(
        dataset=dataset, encoder=encoders("bert"), output_dir=tmp_path / "run", hub_model_id="someone/model"
    )
    result = run(*DISREX, "train", *settings, "--push_to_hub", env=hub.environment(tmp_path, READ_TOKEN), check=False)
    assert result.returncode == 1 and "403" in result.stderr and not (tmp_path / "run").exists()
