import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

ROOT = Path(__file__).parents[2]


class Site(ThreadingHTTPServer):
    """site.test on loopback. It answers requests in a proxy's form too."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.seen = {}, []
        self.rule = f"site.test:80:127.0.0.1:{self.server_port}"
        self.network = {"connect_to": self.rule, "allow_net": "127.0.0.1", "retries": 0}

    def at(self, path, body="", status=200, delay=0, **headers):
        kind = "text/html" if body.startswith("<") else "text/plain"
        self.routes[path] = (status, {"content_type": kind} | headers, body.encode(), delay)

    def handle_error(self, request, address):
        """Some tests hang up on purpose."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        path = urlsplit(self.path)._replace(scheme="", netloc="").geturl()
        self.server.seen.append(path)
        self.server.last_headers = self.headers
        status, headers, body, delay = self.server.routes.get(path, (404, {}, b"", 0))
        time.sleep(delay)
        self.send_response(status)
        for name, value in (headers | {"content_length": len(body)}).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def example():
    return ROOT / "examples" / "site"


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder
