"""The requests that the server refuses before it reads their text."""

import asyncio
import contextlib

from fastapi import HTTPException, Request
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...common.listening import is_loopback

_LINGERING_SECONDS = 5


class BodyLimit:
    """Refuses a body as soon as it is announced to be too large, or turns out to be.

    Unlike Starlette's own, it names the limit. It also lets a client finish sending for a moment after the refusal:
    one that reads only then, as urllib does, would otherwise see nothing but a broken connection.
    """

    def __init__(self, app: ASGIApp, max_bytes: int) -> None:
        self._app, self._max_bytes = app, max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        announced, received, is_sending = int(Headers(scope=scope).get("content-length", 0)), 0, True

        async def receive_within_limit() -> Message:
            nonlocal received, is_sending
            self._check(announced)
            message = await receive()
            received += len(message.get("body", b""))
            is_sending = message.get("more_body", False)
            self._check(received)
            return message

        async def send_and_linger(message: Message) -> None:
            is_refused = max(announced, received) > self._max_bytes
            if is_refused and is_sending and message["type"] == "http.response.body" and not message.get("more_body"):
                await send({**message, "more_body": True})
                await _discard_body(receive)
                message = {"type": "http.response.body"}
            await send(message)

        await self._app(scope, receive_within_limit, send_and_linger)

    def _check(self, size: int) -> None:
        if size > self._max_bytes:
            advice = "Send the text in parts, or start the server with a higher --max-bytes."
            raise HTTPException(413, f"A request may have at most {self._max_bytes:,} bytes. {advice}")


async def _discard_body(receive: Receive) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_LINGERING_SECONDS):
            while (await receive()).get("more_body"):
                pass


async def require_local_name(request: Request) -> None:
    """Another site can point its own name at this machine, and would then read the answers in its visitor's browser."""
    if not is_loopback(request.url.hostname or ""):
        raise HTTPException(403, "Call this server localhost or 127.0.0.1. A proxy must send that as the Host header.")
