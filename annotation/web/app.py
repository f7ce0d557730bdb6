"""The routes. A link's token is its holder's only credential.

Every page lies one folder deep and links by relative paths, so a proxy may serve them under any prefix.
"""

import logging
import secrets
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse
from starlette.exceptions import HTTPException

from ...common.errors import UserError
from ...common.pages import page_templates, stylesheet
from ..items import Item
from ..project.advice import language_steps, next_steps
from ..project.database import Project
from ..project.instructions import language_name
from ..project.progress import STATES, is_done, overview
from ..project.protocol import Idle, Page, find_page, last_language, next_page, obstacle, submit, take_notice
from ..project.trust import invited_languages, quiz_scores

logger = logging.getLogger(__name__)

_FOLDER = Path(__file__).parent
_LARGEST_FORM = 16_384  # bytes; a page of 100 items sends about 1,000
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


def create_app(project: Project) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    templates = page_templates(_FOLDER)
    templates.filters["language_name"] = language_name
    shared: dict[str, Any] = {"rules": project.rules, "kind": project.kind, "Item": Item}
    templates.globals |= shared

    def render(template: str, status: int = 200, **values: Any) -> Response:
        return HTMLResponse(templates.get_template(f"{template}.html.jinja").render(values), status, _HEADERS)

    def annotator_of(token: str) -> int:
        for annotator in project.column("SELECT id FROM annotators WHERE token = ?", token):
            return annotator
        raise HTTPException(404)

    def show(token: str, page: Page | Idle, status: int = 200, **given: Any) -> Response:
        (done,) = project.column(
            "SELECT count(*) FROM pages WHERE annotator = ? AND state = 'done' AND NOT is_quiz", annotator_of(token)
        )
        values = {"token": token, "pages_done": done, "notice": None, "expected": None, "fault": None, "answers": {}}
        if isinstance(page, Idle):
            return render("idle", reason=page, is_done=is_done(project), **values | given)
        return render("page", status, page=page, instructions=project.instructions, **values | given)

    @app.exception_handler(HTTPException)
    def refuse(request: Request, error: HTTPException) -> Response:
        root = "../" * (request.url.path.count("/") - 1)  # a spoilt link may lie at any depth
        return render("refused", error.status_code, code=error.status_code, root=root)

    @app.exception_handler(UserError)
    def apologise(request: Request, error: UserError) -> Response:
        """The project cannot be written, as on a full disk."""
        logger.error("%s", error)
        return render("refused", 503, code=503)

    @app.get("/static/style.css")
    def style() -> Response:
        return Response(stylesheet() + (_FOLDER / "annotation.css").read_text(encoding="utf-8"), media_type="text/css")

    @app.get("/static/page.js")
    def script() -> Response:
        return FileResponse(_FOLDER / "page.js", media_type="text/javascript")

    @app.get("/welcome/{token}")
    def welcome(token: str, language: str = "") -> Response:
        """It reserves nothing, since chat programs open links to make previews."""
        annotator = annotator_of(token)
        languages, last = invited_languages(project, annotator), last_language(project, annotator)
        obstacles = {code: obstacle(project, annotator, code) for code in languages}
        if language not in languages:
            language = min(languages, key=lambda code: (obstacles[code] is not None, code != last))
        values = {"language": language, "languages": languages, "obstacle": obstacles[language]}
        started = language in quiz_scores(project, annotator)
        return render("welcome", token=token, started=started, instructions=project.instructions, **values)

    @app.get("/work/{token}")
    def work(token: str, language: str = "") -> Response:
        annotator = annotator_of(token)
        with project.transaction():
            expected = language if language in project.languages else last_language(project, annotator)
            page = next_page(project, annotator, expected)
            notice = take_notice(project, annotator)
        return show(token, page, notice=notice, expected=expected)

    @app.post("/work/{token}")
    def answer(token: str, form: Annotated[dict[str, str], Depends(_read_form)]) -> Response:
        page = find_page(project, annotator_of(token), form.get("page", ""))
        if not page:
            raise HTTPException(404)
        answers = [form.get(f"item{position}") for position in range(len(page.items))]
        if not {*answers} <= {"true", "false"}:
            return show(token, page, 422, fault="incomplete", answers=form)
        try:
            submit(project, page.key, [answer == "true" for answer in answers])
        except UserError as error:
            logger.error("%s", error)
            return show(token, page, 503, fault="unsaved", answers=form)
        return RedirectResponse(token, 303, _HEADERS)

    @app.get("/organiser/{token}")
    def organiser(token: str) -> Response:
        if not secrets.compare_digest(token.encode(), project.get("organiser_token").encode()):
            raise HTTPException(404)
        advice = {"next_steps": next_steps, "language_steps": language_steps, "states": STATES}
        return render("organiser", progress=overview(project), project=str(project.path), **advice)

    return app


async def _read_form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_FORM:
            raise HTTPException(413)
    return dict(parse_qsl(body.decode("ascii", "replace")))
