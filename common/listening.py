"""Opening a port, and serving a web application on it."""

import contextlib
import ipaddress
import socket
from collections.abc import Iterator
from typing import Any

import uvicorn

from .errors import UserError


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@contextlib.contextmanager
def listening(host: str, port: int) -> Iterator[tuple[socket.socket, str]]:
    """The open socket and its URL. Port 0 takes a free one."""
    is_v6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET, backlog=1024)
    except OSError as error:
        raise UserError(f"Cannot listen there: {error.strerror}. Choose another --port or --host.") from error
    with listener:
        yield listener, f"http://{f'[{host}]' if is_v6 else host}:{listener.getsockname()[1]}"


def run_app(app: Any, listener: socket.socket) -> None:
    """Until it is interrupted. It keeps no access log, since an address may hold a credential."""
    config = uvicorn.Config(app, access_log=False, log_level="warning", server_header=False)
    uvicorn.Server(config).run([listener])
