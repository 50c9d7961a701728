import pathlib
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, final

from typing_extensions import Self, disjoint_base

from ._types import Dialect, Headers, Path, Text

__all__ = [
    "Client",
    "CorpusFilter",
    "CrawlFile",
    "CrawledPage",
    "CrawledPages",
    "Job",
    "Robots",
    "__version__",
    "classify",
    "join_lines",
    "origin_of",
    "parse_llms",
    "run_command",
    "set_pdf_worker",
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
    def start_search(
        self,
        site: str,
        phrasings: Sequence[str],
        options: Mapping[str, object],
        future: Future[Any],
    ) -> Job: ...
    def start_crawl(
        self, url: str, file: Path, options: Mapping[str, object], future: Future[Any]
    ) -> Job: ...

@final
class CorpusFilter:
    def __new__(cls, censuses: Sequence[Path], options: dict[str, Any]) -> Self: ...
    def decide(self, url: str, date: str | None) -> dict[str, Any]: ...
    def filter_file(
        self,
        source: Path,
        out: Path,
        annotate: bool,
        url_column: str | None,
        date_column: str | None,
    ) -> dict[str, Any]: ...
    def list_hosts(self, source: Path, out: Path, url_column: str | None) -> dict[str, Any]: ...

@final
class CrawlFile:
    def __new__(cls, path: Path) -> Self: ...
    def pages(self) -> CrawledPages: ...
    def search(self, phrasings: Sequence[str], options: Mapping[str, object]) -> dict[str, Any]: ...
    def write_folder(self, folder: Path) -> tuple[int, int, list[pathlib.Path]]: ...

@final
class CrawledPages:
    def __iter__(self) -> Self: ...
    def __next__(self) -> CrawledPage: ...

@final
class CrawledPage:
    def fields(self) -> dict[str, Any]: ...
    def chunks(self, max_tokens: int) -> list[dict[str, Any]]: ...

def origin_of(url: Text) -> str: ...
def set_pdf_worker(program: str, arguments: Sequence[str]) -> None: ...
def start_check(target: Path, options: Mapping[str, object], future: Future[Any]) -> Job: ...
def start_robots_request(url: str, options: Mapping[str, object], future: Future[Any]) -> Job: ...
def classify(
    body: Text, file: str, status: int, headers: Headers
) -> tuple[str, str, str | None]: ...
def join_lines(lines: Iterable[str] | Iterable[bytes]) -> bytes: ...
def parse_llms(body: Text) -> dict[str, Any]: ...
def to_markdown(html: Text, options: Mapping[str, object]) -> dict[str, Any]: ...
def run_command(arguments: Sequence[str]) -> int: ...
