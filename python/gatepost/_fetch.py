"""A fetched page, and the options that select its form and its part."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from ._records import record
from ._robots import Statement, statements
from ._search import Passage, passages


class PageOptions(TypedDict, total=False):
    """Each is the `gatepost fetch` flag of the same name, except `form` and `outline_depth`."""

    purpose: Literal["train-ai", "ai-use", "search"] | None
    prefer: Literal["markdown", "som", "html"] | None
    form: Literal["markdown", "raw", "som"] | None
    full_page: bool
    outline: bool
    outline_depth: int | None
    section: str | None
    query: str | Sequence[str] | None
    max_tokens: int | None
    start_index: int | None


@dataclass(frozen=True, kw_only=True)
class Page:
    """A page, how it was fetched, and what its site says about using it."""

    url: str
    final_url: str
    allowed: bool
    """Always true, since a refusal is raised."""
    source: str
    """`markdown`, `som`, `html`, `pdf`, `text` or `binary`."""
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
    results: list[Passage] | None = None
    """The passages that the content holds, if there was a `query`."""
    body: bytes | None = None
    """The file itself, if it is not text and `form` was `raw`."""


def page(answer: tuple[dict[str, Any], bytes | None]) -> Page:
    found: dict[str, Any] = answer[0] | {"body": answer[1]}
    found["usage_statements"] = statements(found["usage_statements"])
    if "results" in found:
        found["results"] = passages(found["results"])
    return record(Page, found)
