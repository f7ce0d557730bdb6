"""`disrex annotate serve`."""

import logging
from collections.abc import Callable

from ...common.errors import UserError
from ...common.listening import is_loopback, listening, run_app
from ..commands.inviting import base_url
from ..project.database import Project
from ..project.progress import overview
from ..settings import ServeSettings
from .app import create_app

logger = logging.getLogger(__name__)


def serve(settings: ServeSettings, announce: Callable[[str, str], object] = print) -> None:
    """Serve until interrupted. Once it listens, `announce` gets its own address and the organiser's link."""
    with Project(settings.project) as project:
        if not (is_loopback(settings.host) or settings.base_url or project.get("base_url")):
            raise UserError(f"--host {settings.host} is open to others. Give the address they use: --base-url URL")
        lacking = [code for code, counts in overview(project)["languages"].items() if not counts["quiz_gold"]]
        if lacking:
            advice = f"There are no gold items in {', '.join(lacking)}. Add them with `disrex annotate import --gold`."
            if lacking == project.languages:
                raise UserError(advice)
            logger.warning(advice)

        with listening(settings.host, settings.port) as (listener, local):
            project.set("local_url", local)
            announce(local, f"{base_url(project, settings.base_url)}/organiser/{project.get('organiser_token')}")
            run_app(create_app(project), listener)
