"""Parses llms.txt."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from . import _native
from ._records import record
from ._types import Text


@dataclass(frozen=True, kw_only=True)
class Link:
    """A link, however it was written."""

    title: str
    url: str
    """The target as written, so it may be relative."""
    notes: str | None
    line: int
    form: str
    """`item`, `inline` or `bare`."""


@dataclass(frozen=True, kw_only=True)
class Section:
    """An H2, and the links below it."""

    name: str
    line: int
    optional: bool
    links: list[Link]


@dataclass(frozen=True, kw_only=True)
class Departure:
    """One place where a file departs from the format."""

    kind: str
    line: int


@dataclass(frozen=True, kw_only=True)
class LlmsTxt:
    """A parsed llms.txt."""

    title: str | None
    summary: str | None
    details: str | None
    base_url: str | None
    top_links: list[Link]
    """The links above the first section."""
    sections: list[Section]
    departures: list[Departure]

    @classmethod
    def parse(cls, body: Text) -> LlmsTxt:
        """Every link is kept, and what is off-spec is listed in `departures`."""
        found = _native.parse_llms(body)
        found["sections"] = [record(Section, _with_links(it, "links")) for it in found["sections"]]
        found["departures"] = [record(Departure, departure) for departure in found["departures"]]
        return record(cls, _with_links(found, "top_links"))


def _with_links(found: dict[str, Any], key: str) -> dict[str, Any]:
    return found | {key: [record(Link, link) for link in found[key]]}


class AttrDict(dict[str, Any]):
    """A dictionary whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def copy(self) -> AttrDict:
        return AttrDict(self)


def parse_llms_file(txt: Text) -> AttrDict:
    """Parse an llms.txt into the shape that the `llms-txt` package gives.

    That is `title`, `summary`, `info`, and `sections`, which maps each name to its links, each with
    `title`, `url` and `desc`. Sections of one name are joined.
    """
    found, sections = _native.parse_llms(txt), AttrDict()
    for section in found["sections"]:
        item_lines = {link["line"] for link in section["links"] if link["form"] == "item"}
        sections.setdefault(section["name"], []).extend(
            AttrDict(title=link["title"], url=link["url"], desc=link["notes"])
            for link in section["links"]
            if link["form"] == "item" or link["line"] not in item_lines
        )
    info = found["details"] or ""
    return AttrDict(title=found["title"], summary=found["summary"], info=info, sections=sections)
