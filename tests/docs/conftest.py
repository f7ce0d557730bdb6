"""What surrounds a reader of the docs: a folder of inputs, and stand-ins for the network and for Slurm."""

import contextlib
import os
import shutil
import socket
from pathlib import Path

import pytest
from file_server import serve_files
from hub_server import Hub, Repository
from releases import serve_zenodo
from slurm import write_slurm
from tiny_translator import write_translator

from .inputs import Sample, web_files, write_inputs
from .manual import PAGES
from .reader import Reader

ENCODERS = (
    "google-bert/bert-base-multilingual-cased",
    "google-bert/bert-base-multilingual-uncased",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)
TRANSLATORS = ("Helsinki-NLP/opus-mt-en-fr", "Helsinki-NLP/opus-mt-en-de")


@pytest.fixture(scope="session")
def web(sample):
    with serve_files(web_files(Sample(sample))) as server:
        yield server.url


@pytest.fixture(scope="session")
def inputs(sample, dataset, reading, web, tmp_path_factory):
    write_inputs(folder := tmp_path_factory.mktemp("inputs"), Sample(sample), dataset, reading, web)
    return folder


@pytest.fixture(scope="session")
def public_models(encoders, reading, tmp_path_factory):
    folders = dict.fromkeys(ENCODERS, encoders("bert")) | {"someone/disrex-model": reading}
    return folders | dict.fromkeys(TRANSLATORS, write_translator(tmp_path_factory.mktemp("translator")))


@pytest.fixture
def loopback_only(monkeypatch):
    """An example that names a host without a stand-in fails before anything is sent."""
    resolve = socket.getaddrinfo

    def refuse_others(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"An example tried to reach {host}.")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", refuse_others)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def hub(public_models, loopback_only, tmp_path, monkeypatch):
    """The stand-in for the Hub. The libraries have read their environment by now, so their copies of it are set."""
    with Hub() as hub:
        for name, folder in public_models.items():
            hub.repositories["model", name] = repository = Repository(private=False)
            files = filter(Path.is_file, folder.rglob("*"))
            repository.files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
        for name, value in {
            "huggingface_hub.constants.ENDPOINT": hub.url,
            "huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE": hub.url
            + "/{repo_id}/resolve/{revision}/{filename}",
            "huggingface_hub.constants.HF_HUB_CACHE": str(tmp_path / "home"),
            "huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY": True,
            "huggingface_hub.constants.HF_HUB_DISABLE_XET": True,
            "huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT": 10,  # the default, whatever the user's environment says
            "huggingface_hub.constants.HF_HUB_OFFLINE": False,
            "huggingface_hub.hf_api.api.endpoint": hub.url,
            "transformers.utils.hub._hf_api": None,
            "datasets.config.HF_ENDPOINT": hub.url,
            "datasets.config.USE_PARQUET_EXPORT": False,
        }.items():
            monkeypatch.setattr(name, value)
        for name, value in hub.environment(tmp_path / "home").items():
            monkeypatch.setenv(name, value)
        yield hub
        hub.shutdown()


@pytest.fixture
def reader(request, inputs, web, hub, tmp_path, monkeypatch, capsys):
    """A reader of the page that the test is named after."""
    page = PAGES[getattr(request, "param", request.node.name.removeprefix("test_"))]
    with contextlib.ExitStack() as exits:
        monkeypatch.setenv("DISREX_ZENODO_URL", exits.enter_context(serve_zenodo(tmp_path)).url)
        write_slurm(tmp_path)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))
        yield Reader(page, web, capsys, exits)
