"""The client that fetches, searches and crawls, obeying robots.txt."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from threading import Lock
from typing import TYPE_CHECKING, Any

from . import _jobs, _native
from ._crawl import CrawlSummary, ScopeOptions, crawl_summary
from ._fetch import Page, PageOptions, page
from ._search import PassageOptions, SearchResults, search_results
from ._types import NetworkOptions, Path, Text

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Threads that start together must share one client, and with it one rate limit.
_LOCK = Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )


class ClientOptions(NetworkOptions, total=False):
    """Each option is the flag of `gatepost fetch` of the same name."""

    agent: str | None
    cache_dir: Path | None
    max_wait: float | None
    header: str | Sequence[str] | None
    header_origin: str | None


class FetchOptions(ClientOptions, PageOptions, total=False):
    pass


class SearchOptions(ClientOptions, PassageOptions, total=False):
    pass


class CrawlOptions(ClientOptions, ScopeOptions, total=False):
    pass


class Client:
    """Obeys robots.txt and each site's pace, for all the threads and tasks that share it.

    A copy in another process, by pickle or fork, keeps the settings but not the cache. Set
    `cache_dir` to share the cache too.
    """

    def __init__(self, **options: Unpack[ClientOptions]) -> None:
        self._options = options
        self._native = _native.Client(options)

    def fetch(self, url: Text, **options: Unpack[PageOptions]) -> Page:
        """The page as Markdown. Raises `Refused` if the site does not allow it."""
        return page(_jobs.wait(partial(self._native.start_fetch, url, options)))

    async def fetch_async(self, url: Text, **options: Unpack[PageOptions]) -> Page:
        """`fetch`, for asyncio."""
        return page(await _jobs.wait_async(partial(self._native.start_fetch, url, options)))

    def search(
        self, site: str, *phrasings: str, **options: Unpack[PassageOptions]
    ) -> SearchResults:
        """The passages of a site that best answer a question, given in one or more phrasings."""
        start = partial(self._native.start_search, site, phrasings, options)
        return search_results(_jobs.wait(start))

    async def search_async(
        self, site: str, *phrasings: str, **options: Unpack[PassageOptions]
    ) -> SearchResults:
        """`search`, for asyncio."""
        start = partial(self._native.start_search, site, phrasings, options)
        return search_results(await _jobs.wait_async(start))

    def crawl(self, url: str, db: Path, **options: Unpack[ScopeOptions]) -> CrawlSummary:
        """Read every page under the path of `url` into the file `db`, or resume or refresh that.

        `CrawlFile` opens the file. If no page can be read, the reason is raised.
        """
        return crawl_summary(_jobs.wait(partial(self._native.start_crawl, url, db, options)))

    async def crawl_async(
        self, url: str, db: Path, **options: Unpack[ScopeOptions]
    ) -> CrawlSummary:
        """`crawl`, for asyncio."""
        start = partial(self._native.start_crawl, url, db, options)
        return crawl_summary(await _jobs.wait_async(start))

    def __getstate__(self) -> dict[str, ClientOptions]:
        return {"options": self._options}

    def __setstate__(self, state: dict[str, ClientOptions]) -> None:
        Client.__init__(self, **state["options"])


def fetch(url: Text, **options: Unpack[FetchOptions]) -> Page:
    """`Client.fetch`, on a client that is shared by all calls with the same settings."""
    client, page_options = _split_options(url, options)
    return client.fetch(url, **page_options)


async def fetch_async(url: Text, **options: Unpack[FetchOptions]) -> Page:
    """`fetch`, for asyncio."""
    client, page_options = _split_options(url, options)
    return await client.fetch_async(url, **page_options)


def search(site: str, *phrasings: str, **options: Unpack[SearchOptions]) -> SearchResults:
    """`Client.search`, on a shared client."""
    client, rest = _split_options(site, options)
    return client.search(site, *phrasings, **rest)


async def search_async(
    site: str, *phrasings: str, **options: Unpack[SearchOptions]
) -> SearchResults:
    """`search`, for asyncio."""
    client, rest = _split_options(site, options)
    return await client.search_async(site, *phrasings, **rest)


def crawl(url: str, db: Path, **options: Unpack[CrawlOptions]) -> CrawlSummary:
    """`Client.crawl`, on a shared client."""
    client, rest = _split_options(url, options)
    return client.crawl(url, db, **rest)


async def crawl_async(url: str, db: Path, **options: Unpack[CrawlOptions]) -> CrawlSummary:
    """`crawl`, for asyncio."""
    client, rest = _split_options(url, options)
    return await client.crawl_async(url, db, **rest)


def _split_options(url: Text, options: Mapping[str, Any]) -> tuple[Client, dict[str, Any]]:
    if options.get("header") and not options.get("header_origin"):
        options = {**options, "header_origin": _native.origin_of(url)}
    settings = frozenset(
        (name, tuple(value) if isinstance(value, list | set) else value)
        for name, value in options.items()
        if name in ClientOptions.__optional_keys__
    )
    rest = {name: options[name] for name in options.keys() - ClientOptions.__optional_keys__}
    with _LOCK:
        return _shared_client(settings), rest


@lru_cache(maxsize=32)
def _shared_client(settings: frozenset[tuple[str, Any]]) -> Client:
    return Client(**dict(settings))
