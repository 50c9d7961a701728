"""Why there is no result. Each message is one line that names the cause."""


class Error(Exception):
    """The base of all that gatepost raises."""


class InvalidArgument(Error, ValueError):
    """A URL, a setting or a selection makes no sense."""


class Refused(Error):
    """The site says no."""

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
    """In seconds."""


class NetworkError(Error):
    """No whole response came."""

    url: str
    reason: str
    """A word such as `dns-nxdomain`, `timeout` or `guard`."""


class StatusError(Error):
    """The response was an error or a bot wall."""

    url: str
    status: int
    reason: str
    """A word such as `not-found` or `challenge`."""
    retry_after: float | None


class Unreadable(Error):
    """A file or a response is past a limit, or is not what was asked for."""
