"""Converts HTML to Markdown, without any request."""

from __future__ import annotations

from collections.abc import Sequence

from . import _native
from ._types import Text


class Markdown(str):
    """A page's Markdown. It is a string with the page's metadata as attributes."""

    title: str | None  # type: ignore[assignment]
    """It hides the method `str.title`, so that the name is the same as in `Page`."""
    lang: str | None
    canonical: str | None
    needs_script: bool
    """Whether the HTML is only a shell that a script would fill."""
    notes: list[str]
    """What was left out, if that is a heading or much prose."""
    tokens: int
    next_index: int | None
    """If the text was cut, the `start_index` of the next part."""

    @property
    def content(self) -> str:
        """The text as a plain string, under the name that `Page` has for it."""
        return str(self)


def to_markdown(
    html: Text,
    url: str | None = None,
    *,
    full_page: bool = False,
    section: str | None = None,
    query: str | Sequence[str] | None = None,
    outline: bool = False,
    outline_depth: int | None = None,
    max_tokens: int | None = None,
    start_index: int | None = None,
) -> Markdown:
    """The main content of `html`, or of a PDF, as `fetch` gives it. `url` resolves its links.

    >>> to_markdown("<nav><a href=/>Home</a></nav><h1>Tea</h1>")
    '# Tea\\n'
    """
    options = {
        "url": url,
        "full_page": full_page,
        "section": section,
        "query": query,
        "outline": outline,
        "outline_depth": outline_depth,
        "max_tokens": max_tokens,
        "start_index": start_index,
    }
    page = _native.to_markdown(html, options)
    markdown = Markdown(page["content"])
    vars(markdown).update((name, page[name]) for name in Markdown.__annotations__)
    return markdown
