"""Fetches pages as Markdown, obeying robots.txt."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from threading import Lock
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _jobs, _native
from ._records import record
from ._robots import Statement, statements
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


class PageOptions(TypedDict, total=False):
    """Each is the `gatepost fetch` flag of the same name, except `form` and `outline_depth`."""

    purpose: Literal["train-ai", "ai-use", "search"] | None
    prefer: Literal["markdown", "som", "html"] | None
    form: Literal["markdown", "raw", "som"] | None
    full_page: bool
    outline: bool
    outline_depth: int | None
    section: str | None
    max_tokens: int | None
    start_index: int | None


class FetchOptions(ClientOptions, PageOptions, total=False):
    pass


@dataclass(frozen=True, kw_only=True)
class Page:
    """A page, how it was fetched, and what its site says about using it."""

    url: str
    final_url: str
    allowed: bool
    """Always true, since a refusal is raised."""
    source: str
    """`markdown`, `som`, `html`, `text` or `binary`."""
    route: str
    content_url: str
    content: str
    tokens: int
    total_tokens: int
    tokens_saved: int | None
    next_index: int | None
    """If the content was cut, the `start_index` of the next part."""
    llms_txt: str | None
    notes: list[str]
    usage: dict[str, str]
    usage_statements: list[Statement]
    usage_vocabulary: str
    tdm_reservation: bool | None
    tdm_policy: str | None
    noai: bool
    noimageai: bool
    noindex: bool
    licenses: list[str]
    no_ai_training: bool = False
    """This and the next field are Bing's rules `ai-training:disallow` and `ai-grounding:disallow`."""
    no_ai_grounding: bool = False
    title: str | None = None
    lang: str | None = None
    canonical: str | None = None
    needs_script: bool = False
    """Whether the HTML is only a shell that a script would fill."""
    status: int | None = None
    """This and the next three fields describe the response that gave the content."""
    content_type: str | None = None
    etag: str | None = None
    last_modified: str | None = None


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
        return _page(_jobs.wait(partial(self._native.start_fetch, url, options)))

    async def fetch_async(self, url: Text, **options: Unpack[PageOptions]) -> Page:
        """`fetch`, for asyncio."""
        return _page(await _jobs.wait_async(partial(self._native.start_fetch, url, options)))

    def __getstate__(self) -> dict[str, ClientOptions]:
        return {"options": self._options}

    def __setstate__(self, state: dict[str, ClientOptions]) -> None:
        Client.__init__(self, **state["options"])


def fetch(url: Text, **options: Unpack[FetchOptions]) -> Page:
    """`Client.fetch`, on a client that is shared by all calls with the same settings."""
    client, page_options = _split_options(options)
    return client.fetch(url, **page_options)


async def fetch_async(url: Text, **options: Unpack[FetchOptions]) -> Page:
    """`fetch`, for asyncio."""
    client, page_options = _split_options(options)
    return await client.fetch_async(url, **page_options)


def _split_options(options: Mapping[str, Any]) -> tuple[Client, dict[str, Any]]:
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


def _page(found: dict[str, Any]) -> Page:
    found["usage_statements"] = statements(found["usage_statements"])
    return record(Page, found)
