"""Parses robots.txt, and decides URLs by it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._records import record
from ._types import Dialect, Headers, Text

if TYPE_CHECKING:
    from typing_extensions import Self


@dataclass(frozen=True, kw_only=True)
class Statement:
    """One `Content-Usage`, `Content-Signal` or rule of the training opt-out."""

    source: str
    """`robots.txt` or `header`."""
    field: str
    line: int | None
    path: str | None
    text: str


@dataclass(frozen=True, kw_only=True)
class Decision:
    """Whether a crawler may fetch a URL, and why. It is true if it may."""

    url: str
    allowed: bool
    line: int | None
    """The line of the rule that decided."""
    rule: str | None
    group: int | None
    """The first line of the group that the crawler obeys."""
    basis: str
    """`rule`, `no-rule`, `no-group`, `robots-txt`, `unavailable` or `unreachable`."""
    usage: dict[str, str]
    """`train-ai`, `ai-use` and `search`, each `allow`, `disallow` or `unknown`."""
    usage_sources: dict[str, Statement | None]
    usage_statements: list[Statement]
    usage_vocabulary: str

    def __bool__(self) -> bool:
        return self.allowed


@dataclass(frozen=True, kw_only=True)
class Stance:
    """How much of a site is open to a crawler."""

    access: str
    """`allowed`, `partial` or `blocked`."""
    named: bool


@dataclass(frozen=True, kw_only=True)
class Som:
    """A site's SOM directives."""

    endpoint: str
    format: str | None
    scope: str
    freshness: int
    """How old a copy may be, in seconds."""
    token_budget: int | None


@dataclass(frozen=True, kw_only=True)
class Rule:
    """An `Allow` or a `Disallow`."""

    allow: bool
    pattern: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Group:
    """Some `User-agent` lines, and their rules."""

    line: int
    agents: list[str]
    rules: list[Rule]


class RequestRate(NamedTuple):
    """A `Request-rate`: the number of requests allowed in a number of seconds."""

    requests: int
    seconds: int


class Robots(_native.Robots):
    """A robots.txt, parsed once for all crawlers. It can be shared between threads.

    An `agent` is a product token such as `GPTBot`, or a whole User-Agent string.
    """

    __slots__ = ()

    @classmethod
    def parse(cls, body: Text, *, dialect: Dialect = "rfc9309", max_bytes: int = 512_000) -> Self:
        """Parse a file. This never fails: lines that are not understood are ignored."""
        return cls(body, dialect, max_bytes, 200)

    @classmethod
    def from_response(
        cls,
        status: int | None,
        body: Text = b"",
        *,
        dialect: Dialect = "rfc9309",
        max_bytes: int = 512_000,
    ) -> Self:
        """A 4xx allows everything. A 429, a 5xx or no response (`None`) disallows everything."""
        return cls(body, dialect, max_bytes, status)

    def decide(self, agent: Text, url: Text, headers: Headers = ()) -> Decision:
        """Decide a URL. Give the page's `headers` to include their usage preferences."""
        found = self._decide(agent, url, headers)
        found["usage_statements"] = statements(found["usage_statements"])
        found["usage_sources"] = {
            use: source and record(Statement, source)
            for use, source in found["usage_sources"].items()
        }
        return record(Decision, found)

    def request_rate(self, agent: Text) -> RequestRate | None:
        """The pace that `Request-rate` asks for."""
        rate = self._request_rate(agent)
        return None if rate is None else RequestRate(*rate)

    def stance(self, agent: Text) -> Stance:
        """How much of the site is open to a crawler, known or not."""
        access, named = self._stance(agent)
        return Stance(access=access, named=named)

    def stances(self) -> dict[str, Stance]:
        """The stance of every known crawler, by its token."""
        return stances(self._stances())

    @property
    def groups(self) -> list[Group]:
        """The groups, in file order."""
        return [
            Group(
                line=group["line"],
                agents=group["agents"],
                rules=[record(Rule, rule) for rule in group["rules"]],
            )
            for group in self._groups()
        ]

    @property
    def som(self) -> Som | None:
        """The SOM directives, or `None` if the site names no endpoint."""
        som = self._som()
        return None if som is None else record(Som, som)


def statements(found: list[dict[str, Any]]) -> list[Statement]:
    return [record(Statement, statement) for statement in found]


def stances(found: dict[str, dict[str, Any]]) -> dict[str, Stance]:
    return {token: record(Stance, stance) for token, stance in found.items()}
