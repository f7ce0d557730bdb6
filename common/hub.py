"""Finding a dataset or a model that is named by a folder or by a Hub id."""

import re
from pathlib import Path

from .errors import UserError
from .formats import FolderKind


def is_hub_id(name: str | Path) -> bool:
    """Whether a name can only mean a repository. Any other name may be a local path, and is never published."""
    return not Path(name).exists() and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", str(name)) is not None


def locate(name: str | Path, kind: FolderKind) -> Path:
    """The folder itself, or the repository's downloaded copy."""
    if Path(name).is_dir():
        return Path(name)
    if not is_hub_id(name):
        raise UserError(f"There is no {kind.name} folder at {name}. A Hub id has the form namespace/name.")

    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(str(name), repo_type=kind.name))
    except OSError as error:
        raise UserError(f"{name} is not a folder here, nor a {kind.name} that the Hub would send: {error}") from error
