from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, final

from typing_extensions import Self, disjoint_base

from ._types import Dialect, Headers, Path, Text

__all__ = [
    "Client",
    "Job",
    "Robots",
    "__version__",
    "classify",
    "join_lines",
    "parse_llms",
    "run_command",
    "start_check",
    "start_robots_request",
    "to_markdown",
]

__version__: str

@disjoint_base
class Robots:
    def __new__(
        cls, body: Text, dialect: Dialect = ..., max_bytes: int = ..., status: int | None = ...
    ) -> Self: ...
    def is_allowed(self, agent: Text, url: Text) -> bool:
        """Whether the crawler may fetch `url`, which is a whole URL or a path."""

    def crawl_delay(self, agent: Text) -> float | None:
        """The seconds between requests that `Crawl-delay` asks for. They are not capped."""

    def licenses(self, agent: Text) -> list[str]:
        """The URLs of the RSL licences for this crawler."""

    @property
    def sitemaps(self) -> list[str]: ...
    @property
    def dialect(self) -> Dialect: ...
    @property
    def truncated(self) -> bool:
        """Whether the file went on past `max_bytes`."""

    @property
    def unreachable(self) -> bool:
        """Whether everything is disallowed because the file could not be reached."""

    def _is_allowed_unchecked(self, agent: Text, url: Text) -> bool: ...
    def _decide(self, agent: Text, url: Text, headers: Headers) -> dict[str, Any]: ...
    def _request_rate(self, agent: Text) -> tuple[int, int] | None: ...
    def _stance(self, agent: Text) -> tuple[str, bool]: ...
    def _stances(self) -> dict[str, dict[str, Any]]: ...
    def _groups(self) -> list[dict[str, Any]]: ...
    def _groups_as_text(self) -> str: ...
    def _som(self) -> dict[str, Any] | None: ...

@final
class Job:
    def cancel(self) -> None: ...

@final
class Client:
    def __new__(cls, options: Mapping[str, object]) -> Self: ...
    def start_fetch(self, url: Text, options: Mapping[str, object], future: Future[Any]) -> Job: ...

def start_check(target: Path, options: Mapping[str, object], future: Future[Any]) -> Job: ...
def start_robots_request(url: str, options: Mapping[str, object], future: Future[Any]) -> Job: ...
def classify(
    body: Text, file: str, status: int, headers: Headers
) -> tuple[str, str, str | None]: ...
def join_lines(lines: Iterable[str] | Iterable[bytes]) -> bytes: ...
def parse_llms(body: Text) -> dict[str, Any]: ...
def to_markdown(html: Text, options: Mapping[str, object]) -> dict[str, Any]: ...
def run_command(arguments: Sequence[str]) -> int: ...
