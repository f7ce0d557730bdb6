"""`disrex annotate invite`: annotators' private links."""

import json
import logging
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from ...common.errors import UserError
from ...common.languages import language_code
from ...common.listening import is_loopback
from ...common.tables import tidy
from ..project.database import Project, new_token
from ..settings import InviteSettings, ServeSettings

logger = logging.getLogger(__name__)


def invite(settings: InviteSettings) -> list[dict[str, Any]]:
    """The named annotators' `name`, `languages` and `link`; everybody's if none is named."""
    with Project(settings.project) as project, project.transaction():
        names = [tidy(name) for name in settings.name]
        if not all(names) or (not names and (settings.language or settings.renew)):
            raise UserError("Name the annotators: --name first second")
        languages = project_languages(project, settings.language)
        invited = [_invite(project, name, languages, settings.renew) for name in names]
        base = base_url(project, settings.base_url)
        return [
            {"name": row["name"], "languages": json.loads(row["languages"]), "link": f"{base}/welcome/{row['token']}"}
            for row in project.run("SELECT * FROM annotators WHERE token IS NOT NULL ORDER BY id")
            if row["id"] in invited or not names
        ]


def project_languages(project: Project, given: Sequence[str]) -> list[str]:
    """The codes of the languages given, all of which the project must have."""
    languages = list(dict.fromkeys(map(language_code, given)))
    unknown = [code for code in languages if code not in project.languages]
    if unknown:
        raise UserError(f"The project has no items in {unknown[0]}. It has: {', '.join(project.languages)}.")
    return languages


def base_url(project: Project, given: str | None) -> str:
    """The public address, which is remembered; without one, where the project was last served."""
    if given:
        project.set("base_url", given.rstrip("/"))
        url = urlsplit(given)
        if url.scheme == "http" and not is_loopback(url.hostname or ""):
            logger.warning("Over http://, anyone on the network can read the links. Use an HTTPS proxy.")
    return project.get("base_url") or project.get("local_url") or f"http://{ServeSettings.host}:{ServeSettings.port}"


def _invite(project: Project, name: str, languages: list[str], renew: bool) -> int:
    annotator = project.annotator(name)
    ((token, before),) = project.run("SELECT token, languages FROM annotators WHERE id = ?", annotator)
    languages = languages or json.loads(before) or (project.languages if len(project.languages) == 1 else [])
    if not languages:
        raise UserError(f"Say which languages {name} reads: --language {' '.join(project.languages)}")
    token = token if token and not renew else new_token()
    project.run("UPDATE annotators SET token = ?, languages = ? WHERE id = ?", token, json.dumps(languages), annotator)
    return annotator
