"""The summary of a crawl, and the file that it writes."""

from __future__ import annotations

import pathlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _native
from ._records import record
from ._search import Passage, PassageOptions, SearchResults, passages, search_results
from ._types import Path

if TYPE_CHECKING:
    from typing_extensions import Unpack


class ScopeOptions(TypedDict, total=False):
    """Each is the `gatepost crawl` flag of the same name."""

    include: str | Sequence[str] | None
    exclude: str | Sequence[str] | None
    max_pages: int | None
    allow_endless: bool
    purpose: Literal["train-ai", "ai-use", "search"] | None


@dataclass(frozen=True, kw_only=True)
class Skipped:
    """The URLs that a crawl left out for one reason."""

    reason: str
    count: int
    examples: list[dict[str, str | None]]
    """The first few, each with its `url` and a `detail`."""


@dataclass(frozen=True, kw_only=True)
class CrawlSummary:
    """What a crawl did. `pages` is the sum of `new`, `changed` and `same`."""

    root: str
    pages: int
    new: int
    changed: int
    same: int
    gone: int
    stale: int
    """How many of the `same` could not be read this time."""
    skipped: list[Skipped]
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class CrawledPage:
    """A page of a crawl. One that is gone has no content and no hash."""

    url: str
    title: str | None
    lang: str | None
    source: str
    change: str
    """`new`, `changed`, `same` or `gone`."""
    reason: str | None
    """Why it is gone or, if it is not, why the last crawl could not read it."""
    sha256: str | None
    usage: dict[str, str]
    closed_to: list[str]
    notes: list[str]
    content: str | None


@dataclass(frozen=True, kw_only=True)
class WrittenFolder:
    """What `CrawlFile.write_folder` did."""

    files: int
    removed: int
    left_alone: list[pathlib.Path]
    """Where a page was not written, since a link or another file is in the way."""


class CrawlFile:
    """The file that a crawl wrote. Nothing here makes a request."""

    def __init__(self, path: Path) -> None:
        self._native = _native.CrawlFile(path)

    def search(self, *phrasings: str, **options: Unpack[PassageOptions]) -> SearchResults:
        """The passages that best answer a question, given in one or more phrasings."""
        return search_results(self._native.search(phrasings, options))

    def pages(self) -> Iterator[CrawledPage]:
        """Every page, with those that the last crawl removed."""
        return (record(CrawledPage, page.fields()) for page in self._native.pages())

    def chunks(self, max_tokens: int) -> Iterator[tuple[CrawledPage, list[Passage]]]:
        """Every page, with its content split at headings into chunks of at most `max_tokens`."""
        for page in self._native.pages():
            yield record(CrawledPage, page.fields()), passages(page.chunks(max_tokens))

    def write_folder(self, folder: Path) -> WrittenFolder:
        """Write each page as a Markdown file, and remove the files of pages that are gone."""
        files, removed, left_alone = self._native.write_folder(folder)
        return WrittenFolder(files=files, removed=removed, left_alone=left_alone)


def crawl_summary(found: dict[str, Any]) -> CrawlSummary:
    found["skipped"] = [record(Skipped, skipped) for skipped in found["skipped"]]
    return record(CrawlSummary, found)
