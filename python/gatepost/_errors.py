"""The exceptions. Each message is one line that names the cause."""


class Error(Exception):
    """The base class of every exception that gatepost raises."""


class InvalidArgument(Error, ValueError):
    """A URL, a setting or a selection is invalid."""


class Refused(Error):
    """The site's robots.txt or usage preferences do not allow the request."""

    url: str
    """The URL that was asked for, or one that it redirects to."""
    reason: str
    """`disallowed`, `robots-unreachable` or `purpose`."""
    rule: str
    line: int | None
    usage: dict[str, str]


class TooSoon(Error):
    """The site wants a longer pause than `max_wait`."""

    url: str
    wait: float
    """The pause, in seconds."""


class NetworkError(Error):
    """No complete response came."""

    url: str
    reason: str
    """A word such as `dns-nxdomain`, `timeout` or `guard`."""


class StatusError(Error):
    """The response was an error or a bot challenge."""

    url: str
    status: int
    reason: str
    """A word such as `not-found` or `challenge`."""
    retry_after: float | None
    body: str | None
    """The start of the response, unless that is a page. An API says there what was wrong."""


class Unreadable(Error):
    """A file or a response is past a limit, or is not what was asked for."""
