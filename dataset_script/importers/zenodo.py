"""Downloading the authors' release of DiS-ReX."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from ...common.download import download
from ...common.errors import UserError
from ..storage.releases import ZENODO_RECORD

_NOTES = re.compile(r"(readme|licen[cs]e)\b.*|.*\.(md|pdf)", re.IGNORECASE)
# The Hub refuses a card with a licence that it does not know.
_ALSO_ON_THE_HUB = re.compile(r"cc-by(-nc)?(-sa|-nd)?-4\.0|cc0-1\.0|mit|apache-2\.0")


class Deposit(NamedTuple):
    files: list[Path]
    license: str  # empty where the record states none


def download_release() -> Deposit:
    """The record's data files, each verified against the checksum that Zenodo lists."""
    url = f"{os.environ.get('DISREX_ZENODO_URL', 'https://zenodo.org').rstrip('/')}/api/records/{ZENODO_RECORD}"
    listing = download(url, name="record.json")
    try:
        record = json.loads(listing.read_bytes())
        files = sorted(
            (str(file["key"]), str(file["links"]["self"]), str(file["checksum"])) for file in record["files"]
        )
        stated = (record.get("metadata", {}).get("license") or {}).get("id", "").lower()
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        listing.unlink()
        raise UserError(
            f"{url} did not answer with a list of files ({error!r}). Download them, and run: disrex import FOLDER"
        ) from error
    files = [file for file in files if not _NOTES.fullmatch(file[0])]
    if not files:
        raise UserError(f"{url} lists no data files.")
    paths = [download(link, checksum=checksum, name=key) for key, link, checksum in files]
    if stated and not _ALSO_ON_THE_HUB.fullmatch(stated):
        stated = "other"
    return Deposit(paths, stated)
