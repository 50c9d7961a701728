"""Filters a corpus by the robots.txt files of a census."""

from __future__ import annotations

import datetime
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from . import _native
from ._errors import InvalidArgument
from ._records import record
from ._types import Path

When = str | int | float | datetime.date
"""RFC 3339, a date, the digits of the Wayback Machine or a Unix time. Without a zone it is UTC."""


@dataclass(frozen=True, kw_only=True)
class FilterDecision:
    """What a census says about one URL. It is true if the row is passed on."""

    decision: Literal["keep", "drop", "unknown"]
    reason: str
    agent: str | None
    """The first of the agents that may not have the URL."""
    line: int | None
    observed_at: str | None
    passes: bool
    """Whether it is `keep`, or `unknown` where those are kept."""

    def __bool__(self) -> bool:
        return self.passes


@dataclass(frozen=True, kw_only=True)
class Amount:
    documents: int
    bytes: int


@dataclass(frozen=True, kw_only=True)
class FilterSummary:
    """What became of the rows of a file. The `unknown` are also in `kept` or in `dropped`."""

    documents: int
    bytes: int
    kept: Amount
    dropped: Amount
    unknown: Amount
    reasons: dict[str, Amount]
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class HostCounts:
    """How many hosts were listed, and what became of the documents."""

    documents: int
    hosts: int
    documents_of_hosts: int
    answered: int
    cannot_be_probed: int


class CorpusFilter:
    """Decides about URLs by one or more census files, as `gatepost filter` does. It makes no request."""

    def __init__(
        self,
        db: Path | Sequence[Path],
        agents: str | Sequence[str],
        *,
        purpose: Literal["train-ai", "ai-use", "search"] | None = None,
        unknown: Literal["keep", "drop"] = "keep",
        as_of: str | datetime.date | None = None,
    ) -> None:
        paths = [db] if isinstance(db, str | os.PathLike) else db
        self._censuses = [os.path.abspath(path) for path in paths]
        if not (self._censuses and agents):
            raise InvalidArgument("give at least one census file and one agent")
        time = None if as_of is None else str(as_of)
        self._options = {"agents": agents, "purpose": purpose, "unknown": unknown, "as_of": time}
        self._by_process: dict[int, _native.CorpusFilter] = {}
        self._opened()

    def decide(self, url: str, date: When | None = None) -> FilterDecision:
        """Decide by the robots.txt that was in force at `date`, or else by `as_of` or the latest."""
        fields = self._opened().decide(url, None if date is None else str(date))
        return record(FilterDecision, fields)

    def filter_file(
        self,
        source: Path,
        out: Path,
        *,
        annotate: bool = False,
        url_column: str | None = None,
        date_column: str | None = None,
    ) -> FilterSummary:
        """Write the rows that pass from a list of URLs, JSON Lines or Parquet to `out`."""
        found = self._opened().filter_file(source, out, annotate, url_column, date_column)
        found |= {key: record(Amount, found[key]) for key in ("kept", "dropped", "unknown")}
        found["reasons"] = {key: record(Amount, value) for key, value in found["reasons"].items()}
        return record(FilterSummary, found)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_by_process": {}}

    def _opened(self) -> _native.CorpusFilter:
        """SQLite's connections must not cross a fork, so each process opens its own."""
        if (process := os.getpid()) not in self._by_process:
            self._by_process[process] = _native.CorpusFilter(self._censuses, self._options)
        return self._by_process[process]


def list_hosts(
    source: Path, out: Path, *, db: Path | Sequence[Path] = (), url_column: str | None = None
) -> HostCounts:
    """Write the hosts of a corpus that no census in `db` has an answer for, the largest first."""
    paths = [db] if isinstance(db, str | os.PathLike) else db
    return record(HostCounts, _native.CorpusFilter(paths, {}).list_hosts(source, out, url_column))
