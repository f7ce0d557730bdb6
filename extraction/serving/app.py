"""The routes. They name each other by relative paths, so that a proxy may serve the page under any prefix."""

import asyncio
from importlib.metadata import version
from pathlib import Path
from typing import Any

from babel import Locale
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi_offline import FastAPIOffline

from ...common.errors import UserError
from ...common.languages import language_code
from ...common.listening import is_loopback
from ...modeling.errors import ModelInputError
from ...modeling.facts import Fact
from ..extractor import Extractor
from ..graph.page import page_lists, viewer_templates
from .batching import Batcher
from .guards import BodyLimit, require_local_name
from .schema import FactsAnswer, Refusal, TextRequest
from .settings import ServerSettings

_SHAPE = "Send a JSON object with the keys 'text' and 'language'"


def create_app(batcher: Batcher, settings: ServerSettings) -> FastAPI:
    app = FastAPIOffline(  # its docs load nothing from other sites
        title="disrex",
        summary="Finds the facts in a text, each with its evidence.",
        version=version("disrex"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        dependencies=[Depends(require_local_name)] if is_loopback(settings.host) else [],
    )
    app.add_middleware(BodyLimit, max_bytes=settings.max_bytes)
    page = _render_page(batcher.extractor)

    async def find(request: TextRequest) -> list[Fact]:
        return await asyncio.wrap_future(batcher.submit(request.text, _language(request.language, batcher.extractor)))

    refusals: dict[int | str, Any] = {
        413: {"description": f"The request has more than {settings.max_bytes:,} bytes.", "model": Refusal},
        422: {"description": "The request cannot be read.", "model": Refusal},
    }

    @app.post("/extract", response_model=FactsAnswer, responses=refusals, operation_id="extract")
    async def extract(request: TextRequest) -> Response:
        """The facts in one document, as `disrex extract` finds them."""
        return JSONResponse({"facts": await find(request)})

    @app.get("/", include_in_schema=False)
    async def paste() -> Response:
        return HTMLResponse(page)

    @app.post("/view", include_in_schema=False)
    async def view(request: TextRequest) -> Response:
        """The same facts, as the page's script wants them. There is one document, so none names its source."""
        facts = await find(request)
        for fact in facts:
            fact["evidence"] = [evidence | {"source": None} for evidence in fact["evidence"]]
        return JSONResponse(page_lists(facts))

    @app.exception_handler(UserError)
    @app.exception_handler(ModelInputError)
    async def refuse_input(request: Request, error: Exception) -> Response:
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def refuse_form(request: Request, error: RequestValidationError) -> Response:
        return JSONResponse({"detail": _explained(error)}, 422)

    @app.exception_handler(400)
    async def refuse_bytes(request: Request, error: Exception) -> Response:
        """FastAPI's own answer names no cause, and some clients send Latin-1 unless they are told otherwise."""
        return JSONResponse({"detail": f"The body cannot be read as JSON in UTF-8. {_SHAPE}."}, 422)

    return app


def _render_page(extractor: Extractor) -> str:
    template = viewer_templates().from_string(Path(__file__).with_name("paste.html.jinja").read_text(encoding="utf-8"))
    names = {code: Locale("en").languages.get(code, code) for code in extractor.languages}
    return template.render(languages=names)


def _language(name: str | None, extractor: Extractor) -> str:
    own = ", ".join(extractor.languages)
    if not name and len(extractor.languages) > 1:
        raise UserError(f"Give the 'language' of the text, such as one of {own}.")
    language = language_code(name) if name else extractor.languages[0]
    if language not in extractor.languages and not extractor.reads_any_language:
        raise UserError(f"This server was started for {own}. For {language}, add it to the server's --languages.")
    return language


def _explained(error: RequestValidationError) -> str:
    """In a sentence, and without sending the text back as FastAPI would."""
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return f"The body is not valid JSON at character {first['loc'][1]}. {_SHAPE}."
    if len(first["loc"]) == 1:
        return f"{_SHAPE}, under the header Content-Type: application/json."
    causes = "; ".join(f"{own['loc'][1]!r:.50}: {own['msg'].lower()}" for own in error.errors()[:3])
    return f"{causes}. {_SHAPE}."
