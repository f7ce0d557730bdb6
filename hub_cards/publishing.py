"""Uploading a dataset or a model to the Hub."""

import contextlib
import functools
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml
from huggingface_hub import CardData, CommitOperationAdd, CommitOperationDelete, HfApi, RepoCard, get_token
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import httpx

from ..common.errors import UserError
from ..common.files import open_text
from ..common.formats import DATASET, DATASET_DATA, MODEL, FolderKind, kind_at
from ..common.integrity import is_well_formed
from .cards import THIS_FOLDER
from .settings import PushSettings

logger = logging.getLogger(__name__)

# The client reports a large file's failure as a RuntimeError or a ValueError, by the route that it took.
_FAILURES = (httpx.HTTPError, OSError, RuntimeError, ValueError)


def push(settings: PushSettings) -> str:
    """Upload a folder in one commit, and return the repository's address.

    Only the files that the folder's record lists are sent: never checkpoints, logs or the user's own files.

    Args:
        settings: The folder, the repository's id, and whether a new repository is public.

    >>> push(PushSettings("disrex", "my-name/disrex"))
    'https://huggingface.co/datasets/my-name/disrex'
    """
    folder = Path(settings.folder)
    kind = kind_at(folder)
    if kind is None:
        raise UserError(f"{folder} is neither a disrex dataset nor a trained disrex model.")
    record = kind.read(folder)
    files = record["files"]
    if kind is DATASET:
        files = [name for splits in files.values() for names in splits.values() for name in names]
    if not files:
        raise UserError(f"The run in {folder} has not saved a model yet.")
    if missing := [name for name in [*files, "README.md"] if not (folder / name).is_file()]:
        raise UserError(f"{folder} is incomplete: {missing[0]} is missing.")
    if damaged := [name for name in files if not is_well_formed(folder / name)]:
        raise UserError(f"{folder / damaged[0]} is damaged. Run the command that made it again.")
    files += [name for name in record.get("export_files", ()) if (folder / name).is_file()]
    with open_text(folder / "README.md") as file:
        card = file.read()

    api = HfApi()
    with _explained(settings.repo_id):
        _check_card(card, kind, f"{folder / 'README.md'}. Correct the metadata at its top")
        with _repository(api, settings.repo_id, kind, settings.public) as repo_id:
            stale = set(api.list_repo_files(repo_id, repo_type=kind.name)) - set(files)
            operations = [
                CommitOperationAdd("README.md", card.replace(THIS_FOLDER, repo_id).encode()),
                *(CommitOperationAdd(name, folder / name) for name in [*files, kind.record_file]),
                *(CommitOperationDelete(name) for name in sorted(stale) if re.match(f"{DATASET_DATA}/", name)),
            ]
            message = f"Upload {kind.name} with disrex"
            api.create_commit(repo_id, operations, commit_message=message, repo_type=kind.name)
        is_private = api.repo_info(repo_id, repo_type=kind.name).private
    logger.info("The repository is %s.", "private" if is_private else "public")
    return f"{api.endpoint}/{'datasets/' if kind is DATASET else ''}{repo_id}"


def check_model_push(repo_id: str, languages: Sequence[str], *, public: bool) -> None:
    """Find out before training whether the Hub will take the model. No repository is left behind."""
    with _explained(repo_id):
        card = f"---\n{CardData(language=list(languages)).to_yaml()}\n---\n"
        _check_card(card, MODEL, "the dataset's languages. Train without --push_to_hub")
        with _repository(HfApi(), repo_id, MODEL, public):
            pass  # only creating it shows that it can be created


def _check_card(card: str, kind: FolderKind, what: str) -> None:
    """The Hub is asked, since its lists of licences and languages keep growing."""
    try:
        RepoCard(card).validate(kind.name)
    except (ValueError, TypeError, yaml.YAMLError) as error:
        raise UserError(f"Nothing was pushed, because the Hub does not accept {what}.\n{error}") from error


@contextlib.contextmanager
def _repository(api: HfApi, repo_id: str, kind: FolderKind, public: bool) -> Iterator[str]:
    """Yield the full id of a repository that may be written to. A new one that the block leaves empty is deleted."""
    create = functools.partial(api.create_repo, repo_id, repo_type=kind.name, private=not public)
    try:
        full_id, is_new = create().repo_id, True
    except HfHubHTTPError:  # several answers can mean that it exists, and the client knows which
        full_id, is_new = create(exist_ok=True).repo_id, False
    try:
        api.auth_check(full_id, repo_type=kind.name, write=True)  # a token that can only read gets this far
        yield full_id
    finally:
        if is_new:
            _delete_if_empty(api, full_id, kind)


def _delete_if_empty(api: HfApi, repo_id: str, kind: FolderKind) -> None:
    try:
        if set(api.list_repo_files(repo_id, repo_type=kind.name)) <= {".gitattributes"}:  # the Hub adds that one
            api.delete_repo(repo_id, repo_type=kind.name)
    except _FAILURES:
        logger.warning("The new repository %s may have been left empty. The next push uses it.", repo_id)


@contextlib.contextmanager
def _explained(repo_id: str) -> Iterator[None]:
    if get_token() is None:
        raise UserError("Pushing needs a Hub token with write access. Run `hf auth login`, or set HF_TOKEN.")
    try:
        yield
    except UserError:
        raise
    except _FAILURES as error:
        is_wrapped = isinstance(error, RuntimeError) and error.__cause__  # it then names only the file
        cause = f"{error} {error.__cause__}" if is_wrapped else error
        raise UserError(f"Could not push to {repo_id}. The local files are untouched. {cause}") from error
