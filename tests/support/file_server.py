"""A loopback web server that holds files in memory, honours ranges, and can cut a response short."""

import contextlib
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, wanted = self.server, self.headers["Range"]
        server.requests.append((self.path, wanted))
        server.agent = self.headers["User-Agent"]
        content = server.files.get(unquote(self.path))
        if content is None or server.errors:
            return self.send_error(server.errors.pop(0) if server.errors else 404)
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted and server.ranges else 0
        if start and start >= len(content):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        if server.tags:
            self.send_header("ETag", f'"{hashlib.md5(content).hexdigest()}"')
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(content[start : server.cut_at])
        return None

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serve_files(files):
    """`files` maps paths to bytes. No byte from `cut_at` on is sent, and `errors` are the next answers' statuses."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        vars(server).update(files=files, requests=[], errors=[], cut_at=None, ranges=True, tags=True)
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
