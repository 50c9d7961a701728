"""Audits a site, as `gatepost check` does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from . import _jobs, _native
from ._records import record
from ._robots import Stance, stances
from ._types import NetworkOptions, Path

if TYPE_CHECKING:
    from typing_extensions import Unpack


class CheckOptions(NetworkOptions, total=False):
    """Each option is the flag of `gatepost check` of the same name."""

    base_url: str | None
    concurrency: int | None
    deny: Literal["errors", "warnings", "notes"] | None
    external: bool | None
    ignore: str | Sequence[str]
    ignore_url: str | Sequence[str]
    max_chars: int | None
    max_links: int | None
    max_pages: int | None


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One problem, and how to fix it."""

    rule: str
    severity: str
    """`error`, `warning` or `note`."""
    url: str
    path: str | None
    line: int | None
    message: str
    help: str
    link: str | None


@dataclass(frozen=True, kw_only=True)
class FileSummary:
    """The verdict on one file."""

    state: str
    reason: str
    status: int | None
    error: str | None
    final_url: str | None
    kind: str | None
    url: str | None
    path: str | None


@dataclass(frozen=True, kw_only=True)
class LinkCounts:
    """Counts of distinct link targets."""

    total: int
    checked: int
    unconfirmed: int
    ignored: int = 0
    indexes: int = 0


@dataclass(frozen=True, kw_only=True)
class Signal:
    """One way in which a site speaks of a use."""

    name: str
    says: str
    line: int | None
    description: str


@dataclass(frozen=True, kw_only=True)
class UseSummary:
    """What a site says of one use."""

    use: str
    """`train-ai`, `ai-use` or `search`."""
    answer: str
    """`yes`, `no`, `partly` or `unstated`."""
    agree: bool
    signals: list[Signal]


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of a check."""

    passed: bool
    """Whether no finding is as severe as `deny`."""
    findings: list[Finding]
    robots: FileSummary
    llms: FileSummary
    more_llms: list[FileSummary]
    links: LinkCounts
    stances: dict[str, Stance]
    uses: list[UseSummary] = field(default_factory=list)
    twins_compared: int = 0
    sampled: list[str] = field(default_factory=list)
    """For each step that reached a limit, how much of the site it looked at."""
    in_baseline: int = 0
    """It is 0, since only the command takes a baseline."""

    def __bool__(self) -> bool:
        return self.passed


def check(target: Path, **options: Unpack[CheckOptions]) -> Report:
    """Audit a domain, a URL, a folder or a file. A problem of the site is a finding, not an error."""
    return _report(*_jobs.wait(partial(_native.start_check, target, options)))


async def check_async(target: Path, **options: Unpack[CheckOptions]) -> Report:
    """`check`, for asyncio."""
    return _report(*await _jobs.wait_async(partial(_native.start_check, target, options)))


def _report(passed: bool, found: dict[str, Any]) -> Report:
    return Report(
        passed=passed,
        findings=[record(Finding, finding) for finding in found["findings"]],
        robots=record(FileSummary, found["robots"]),
        llms=record(FileSummary, found["llms"]),
        more_llms=[record(FileSummary, file) for file in found["more_llms"]],
        links=record(LinkCounts, found["links"]),
        stances=stances(found["stances"]),
        uses=[_use_summary(summary) for summary in found["uses"]],
        twins_compared=found["twins_compared"],
        sampled=found["sampled"],
    )


def _use_summary(found: dict[str, Any]) -> UseSummary:
    signals = [record(Signal, signal) for signal in found["signals"]]
    return record(UseSummary, {**found, "signals": signals})
