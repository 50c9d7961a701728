"""The results of a search."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from ._records import record


class PassageOptions(TypedDict, total=False):
    """Each is the `gatepost search` flag of the same name."""

    max_tokens: int | None
    max_pages: int | None
    purpose: Literal["train-ai", "ai-use", "search"] | None


@dataclass(frozen=True, kw_only=True)
class Passage:
    """A piece of a page that can be read alone."""

    url: str
    """The page's URL, with the anchor of the passage's heading if that has one."""
    title: str | None
    headings: list[str]
    content: str
    tokens: int
    usage: dict[str, str]
    closed_to: list[str]
    """The purposes for which the page would be refused, by any signal."""


@dataclass(frozen=True, kw_only=True)
class Searched:
    """What a search looked at."""

    source: str
    """`llms-full-txt`, `llms-txt`, `sitemap`, `links` or `crawl`."""
    url: str
    pages: int
    known_pages: int
    fetched: list[str]


@dataclass(frozen=True, kw_only=True)
class SearchResults:
    """The passages that answer a question, best first."""

    results: list[Passage]
    searched: Searched
    notes: list[str]


def passages(found: list[dict[str, Any]]) -> list[Passage]:
    return [record(Passage, passage) for passage in found]


def search_results(found: dict[str, Any]) -> SearchResults:
    found["results"] = passages(found["results"])
    found["searched"] = record(Searched, found["searched"])
    return record(SearchResults, found)
