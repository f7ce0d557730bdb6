"""Finding a dataset or a model that is named by a folder or by a Hub id."""

import re
from pathlib import Path

from .errors import UserError
from .formats import FolderKind, kind_at

_MOST_SUGGESTED = 5


def is_hub_id(name: str | Path, folder: Path = Path()) -> bool:
    """Whether a name can only mean a repository. Any other name may be a local path, and is never published."""
    found = re.fullmatch(r"(\w[\w.-]*)/\w[\w.-]*(@[\w./-]+)?", str(name))
    # Where runs/ is a folder, runs/typo is a mistake, and not for the Hub to hear. A revision settles it.
    return found is not None and not Path(folder, name if found[2] else found[1]).exists()


def split_revision(name: str | Path) -> tuple[str, str | None]:
    """`someone/model@v2` as the repository and its branch, tag or commit. A local path stays whole."""
    repository, _, revision = str(name).partition("@")
    return (repository, revision or None) if is_hub_id(name) else (str(name), None)


def locate(name: str | Path, kind: FolderKind) -> Path:
    """The folder itself, or the repository's downloaded copy."""
    folder = Path(name)
    if folder.is_dir():
        found = kind_at(folder)
        if found and found != kind:
            raise UserError(f"{name} is a disrex {found.name}, where a {kind.name} is needed.")
        return folder
    if not is_hub_id(name):
        beside = sorted(str(path.parent) for path in folder.parent.glob(f"*/{kind.record_file}"))[:_MOST_SUGGESTED]
        advice = f"Beside it: {', '.join(beside)}." if beside else "On the Hub, it would be namespace/name@main."
        raise UserError(f"There is no {kind.name} folder at {name}. {advice}")

    from huggingface_hub import snapshot_download

    repository, revision = split_revision(name)
    try:
        return Path(snapshot_download(repository, repo_type=kind.name, revision=revision))
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"{name} is not a folder here, nor a {kind.name} that the Hub would send. A private one needs "
            f"`hf auth login`. ({cause})"
        ) from error
