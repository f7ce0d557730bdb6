import atexit
import importlib.util
import logging
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from programs import installed

# The libraries read these when they are imported. Downloaded models stay in the user's cache; nothing else goes there.
_CACHES = tempfile.mkdtemp(prefix="disrex-tests-")
atexit.register(shutil.rmtree, _CACHES, ignore_errors=True)
for _name in ("HF_ASSETS_CACHE", "HF_DATASETS_CACHE", "HF_METRICS_CACHE", "HF_MODULES_CACHE"):
    os.environ[_name] = f"{_CACHES}/{_name}"
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ["HF_HUB_ETAG_TIMEOUT"] = "600"  # the Hub's client overflows on a setting of weeks
# Torch's threads would spin between the tiny models' operators, and on a busy machine keep each other from the cores.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
# With pytest's handlers on this logger, torch would describe every step of each export and compilation.
logging.getLogger("torch.__trace").addHandler = lambda _: None
_CARDS = os.environ.get("CUDA_VISIBLE_DEVICES")
os.environ["CUDA_VISIBLE_DEVICES"] = ""

# They bring a browser, a server's process, real data, spaCy's models, or a model with its int8 export.
_SLOW_FIXTURES = ("browser", "serve", "shared", "spacy_models", "reading")


def pytest_configure(config):
    """Only `pytest -m gpu` sees the cards."""
    if config.option.markexpr == "gpu":
        del os.environ["CUDA_VISIBLE_DEVICES"]
        os.environ.update({} if _CARDS is None else {"CUDA_VISIBLE_DEVICES": _CARDS})


def pytest_itemcollected(item):
    """A test is slow if it uses a slow fixture, or names one in a parameter for `getfixturevalue`."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    named = [value for value in parameters if isinstance(value, str)]
    if any(name in _SLOW_FIXTURES for name in [*item.fixturenames, *named]):
        item.add_marker("slow")


@pytest.fixture
def no_export(monkeypatch):
    """Training leaves out its int8 export, which takes longer than training a tiny model."""
    monkeypatch.setattr("disrex.training.whole_run.keep_export", lambda *_: None)


@pytest.fixture(scope="session")
def shared():
    """Real data, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(scope="module")
def browser():
    chromium = installed("Chromium", "chromium", "chromium-browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def spacy_models():
    names = ("en_core_web_sm", "de_core_news_sm", "fr_core_news_md", "es_core_news_md")
    if not all(map(importlib.util.find_spec, names)):
        (pytest.fail if os.environ.get("DISREX_REQUIRE_SPACY") else pytest.skip)("spaCy's models are not installed")


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The demo's text and knowledge base, as build settings."""
    from disrex.demo.sample import write_sample

    text, kb = write_sample(tmp_path_factory.mktemp("sample"))
    sources = [f"{language}={path}" for language, path in text.items()]
    return {
        "text": sources,
        "kb": [kb],
        "ner": ["none"],
        "min_bags": 2,
        "na_share": 0.5,
        "split": "pairs",
        "workers": 1,
    }


@pytest.fixture(scope="session")
def dataset(sample, tmp_path_factory):
    from disrex.dataset_script import BuildSettings, build

    folder = tmp_path_factory.mktemp("built") / "disrex"
    build(BuildSettings(**sample, out=folder))
    return folder


@pytest.fixture(scope="session")
def rows(dataset):
    from disrex.dataset_script import StoredDataset

    return next(StoredDataset(dataset).batches("train"))


@pytest.fixture(scope="session")
def encoders(rows, tmp_path_factory):
    """The folder of a tiny, random encoder without dropout, for a model type."""
    import functools

    from tiny import write_encoder

    texts = [sentence["text"] for row in rows for sentence in row["sentences"]]
    return functools.cache(lambda model_type: write_encoder(model_type, texts, tmp_path_factory.mktemp(model_type)))


@pytest.fixture(scope="session")
def dropping(rows, tmp_path_factory):
    """The folder of a tiny, random BERT with dropout."""
    from tiny import write_encoder

    texts = [sentence["text"] for row in rows for sentence in row["sentences"]]
    rates = {"hidden_dropout_prob": 0.1, "attention_probs_dropout_prob": 0.2}
    return write_encoder("bert", texts, tmp_path_factory.mktemp("dropping"), **rates)


@pytest.fixture(scope="session")
def trained(dataset, encoders, tmp_path_factory):
    """A model that learnt from bags of marked sentences."""
    from disrex.training import TrainSettings, train

    folder = tmp_path_factory.mktemp("trained")
    settings = {"head": "spans", "epochs": 10, "batch_size": 16, "learning_rate": 3e-3, "threads": 1}
    train(TrainSettings(dataset=dataset, encoder=encoders("bert"), output_dir=folder, **settings))
    return folder


@pytest.fixture(scope="session")
def reading(dataset, encoders, tmp_path_factory):
    """A default model, which learnt from passages and finds its own entities."""
    from disrex.training import TrainSettings, train

    folder = tmp_path_factory.mktemp("reading")
    settings = {"epochs": 12, "batch_size": 16, "learning_rate": 3e-3, "threads": 1}
    train(TrainSettings(dataset=dataset, encoder=encoders("bert"), output_dir=folder, **settings))
    return folder
