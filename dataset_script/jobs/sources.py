"""From what the user names, a path, a URL or a Hub dataset, to files on this machine."""

import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from ...common.download import download, is_url
from ...common.errors import UserError
from ...common.files import find_files, plain_suffix
from ...common.hub import is_hub_id
from ...common.languages import language_code, language_of_edition
from ..readers.addresses import public_message, without_secrets

_HUB = re.compile(r"hf://datasets/(?P<repo>[^/@]+/[^/@]+)(?:@(?P<revision>[^/]+))?(?:/(?P<inside>.*?))?/?")
_CHECKSUM = re.compile(r"(.*)#(md5|sha1|sha256|sha512)[=:](\w+)")
_HUB_DATA = (".parquet", ".jsonl", ".json", ".csv", ".tsv", ".txt", ".nt")


def is_remote(source: str | Path) -> bool:
    return is_url(source) or str(source).startswith("hf://")


def sources_by_language(text: Sequence[str]) -> dict[str, list[str]]:
    """The sources in the `LANG=PATH` values of `--text`, by language code."""
    sources: dict[str, list[str]] = {}
    for value in text:
        language, _, source = str(value).partition("=")
        if not source or is_remote(value):
            raise UserError(f"--text takes LANG=PATH, such as --text en={shlex.quote(without_secrets(str(value)))}")
        hub = _HUB.fullmatch(source)
        if hub and not hub["inside"] and language_of_edition(language):  # simple would get the folder of en
            raise UserError(f"Name the folder of the edition {language}, such as {source}/20231101.{language}")
        sources.setdefault(language_code(language), []).append(source)
    return dict(sorted(sources.items()))


def check_sources(sources: Iterable[str | Path]) -> None:
    """Find a mistyped path before hours of downloading."""
    for source in sources:
        try:
            find_files([] if is_remote(source) else [source])
        except UserError as error:
            hint = f" If it is a dataset on the Hub, write hf://datasets/{source}" if is_hub_id(source) else ""
            raise UserError(public_message(f"{error}{hint}", str(source))) from None


def fetch_files(sources: Iterable[str | Path], language: str | None = None) -> list[Path]:
    """The files of some sources, downloaded where need be, one at a time. `language` picks a Hub dataset's folder."""
    paths: list[str | Path] = []
    for source in map(str, sources):
        try:
            paths += _download(source, language) if is_remote(source) else [source]
        except UserError as error:
            raise UserError(public_message(str(error), source)) from None  # its causes quote the address too
    return find_files(paths)


def _download(source: str, language: str | None) -> list[Path]:
    if not is_url(source):
        return _download_dataset(source, language)
    pinned = _CHECKSUM.fullmatch(source)
    url, checksum = (pinned[1], f"{pinned[2]}:{pinned[3]}") if pinned else (source, None)
    path = without_secrets(url).partition("?")[0]  # its end names the file, and so the sentences' source
    return [download(url, checksum=checksum, name=unquote(path))]


def _download_dataset(source: str, language: str | None) -> list[Path]:
    from huggingface_hub import HfApi
    from huggingface_hub.utils import httpx

    named = _HUB.fullmatch(source)
    if not named:
        raise UserError(f"{source} must have the form hf://datasets/NAMESPACE/NAME[@REVISION][/FOLDER].")
    hub, repo = HfApi(), named["repo"]
    try:
        info = hub.dataset_info(repo, revision=named["revision"])
        names = _choose([file.rfilename for file in info.siblings or ()], named["inside"], language, source)
        return [Path(hub.hf_hub_download(repo, name, repo_type="dataset", revision=info.sha)) for name in names]
    except (OSError, httpx.HTTPError) as error:
        raise UserError(f"Could not download {source}: {error}") from error


def _choose(names: Sequence[str], inside: str | None, language: str | None, source: str) -> list[str]:
    """The data files in the folder that was named, else in the language's, else in the only one that has any."""
    files = [PurePosixPath(name) for name in names if plain_suffix(Path(name)) in _HUB_DATA]
    files = [file for file in files if not re.match(r"\.|dataset_(infos?|dict)\.json|state\.json", file.name)]
    folders = sorted({str(file.parent) for file in files})
    if not inside:
        own = [folder for folder in folders if re.split("[./]", folder)[-1] == language]  # such as 20231101.en
        choices = own or folders
        if len(choices) > 1:
            raise UserError(f"{source} has {len(choices)} folders of data. Name one, such as {source}/{choices[-1]}")
        inside = "".join(choices)
    chosen = [str(file) for file in files if file.is_relative_to(inside)]
    if not chosen:
        raise UserError(f"{source} holds no Parquet, JSON Lines, CSV or text files.")
    return chosen
