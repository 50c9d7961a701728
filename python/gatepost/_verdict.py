"""Judges whether a response really is a robots.txt or an llms.txt."""

from dataclasses import dataclass
from typing import Literal

from . import _native
from ._types import Headers, Text


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What a response says of a site's file."""

    state: str
    """`present`, `absent`, `blocked` or `error`."""
    reason: str
    """A word such as `ok`, `html` or `challenge`."""
    kind: str | None
    """What produced the response, if known: a generator, or a bot challenge's vendor."""


def classify(
    body: Text, file: Literal["robots", "llms"], *, status: int = 200, headers: Headers = ()
) -> Verdict:
    """Judge one response to a request for `file`. The body is given decompressed."""
    state, reason, kind = _native.classify(body, file, status, headers)
    return Verdict(state=state, reason=reason, kind=kind)
