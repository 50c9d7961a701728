"""A replacement for `urllib.robotparser` that reads robots.txt by RFC 9309."""

from __future__ import annotations

import time
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING
from urllib.error import URLError
from urllib.parse import urlparse
from urllib.request import url2pathname

from . import _jobs, _native
from ._errors import NetworkError
from ._robots import RequestRate, Robots
from ._types import NetworkOptions, Text

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["RequestRate", "RobotFileParser"]

_ENOUGH_BYTES = 1 << 20


class _Unreachable(NetworkError, URLError):
    """An error that handlers written for either gatepost or urllib will catch."""

    reason: str

    def __str__(self) -> str:
        return str(self.args[0])


class RobotFileParser:
    """Until a file has been read or parsed, nothing is allowed."""

    def __init__(self, url: str = "") -> None:
        self.disallow_all = False
        self.allow_all = False
        self.last_checked: float = 0
        self._robots = Robots.parse(b"")
        self.set_url(url)

    def set_url(self, url: str) -> None:
        """Set the URL of the robots.txt."""
        self.url = url
        self.host, self.path = urlparse(url)[1:3]

    def read(self, **options: Unpack[NetworkOptions]) -> None:
        """Fetch the file. As in urllib, a 401, a 403 or a dead redirect disallows everything."""
        status, body = self._read_file() if self.url.startswith("file:") else self._get(options)
        self._robots = Robots.from_response(status, body)
        self.disallow_all = status in (401, 403, *range(300, 400)) or self._robots.unreachable
        self.allow_all = status >= 400 and not self.disallow_all
        self.modified()

    def parse(self, lines: Iterable[str] | Iterable[bytes]) -> None:
        """Read these lines, with or without their ends, in place of any earlier file."""
        self._robots = Robots.parse(_native.join_lines(lines))
        self.disallow_all = self.allow_all = False
        self.modified()

    def can_fetch(self, useragent: Text, url: Text) -> bool:
        """Whether `useragent` may fetch `url`."""
        if self.disallow_all or self.allow_all:
            return not self.disallow_all
        if isinstance(url, str) and url.startswith("//"):
            url = f"http:{url}"
        return self.last_checked != 0 and self._robots._is_allowed_unchecked(useragent, url)

    def mtime(self) -> float:
        """When the file was last read, or 0."""
        return self.last_checked

    def modified(self) -> None:
        """Set the time of the last read to now."""
        self.last_checked = time.time()

    def crawl_delay(self, useragent: Text) -> float | None:
        """The delay in seconds: an `int`, unless the file gives a fraction."""
        delay = self._robots.crawl_delay(useragent)
        return int(delay) if delay is not None and delay.is_integer() else delay

    def request_rate(self, useragent: Text) -> RequestRate | None:
        """The pace that `Request-rate` asks for."""
        return self._robots.request_rate(useragent)

    def site_maps(self) -> list[str] | None:
        """The sitemap URLs, or `None` if the file names none."""
        return self.sitemaps or None

    @property
    def sitemaps(self) -> list[str]:
        """The sitemap URLs, which may be an empty list."""
        return self._robots.sitemaps

    def __str__(self) -> str:
        return self._robots._groups_as_text()

    def _read_file(self) -> tuple[int, bytes]:
        try:
            with open(url2pathname(self.path), "rb") as file:
                return 200, file.read(_ENOUGH_BYTES)
        except OSError as error:
            raise URLError(error) from error

    def _get(self, options: NetworkOptions) -> tuple[int, bytes]:
        try:
            status, body = _jobs.wait(partial(_native.start_robots_request, self.url, options))
        except NetworkError as error:
            unreachable = _Unreachable(str(error))
            unreachable.url, unreachable.reason = error.url, error.reason
            raise unreachable from error
        return status, body
