"""The types of arguments that several calls take."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, TypedDict

Text = str | bytes | bytearray | memoryview
Path = str | PathLike[str]
Dialect = Literal["rfc9309", "google", "1994"]


class HeaderMap(Protocol):
    """A mapping, or the headers of urllib, requests, httpx or Scrapy."""

    def items(self) -> Iterable[tuple[Text, Any]]: ...


Headers = HeaderMap | Iterable[tuple[Text, Text]]


class NetworkOptions(TypedDict, total=False):
    """Each option is the network flag of the same name. One value may stand for a list of one."""

    allow_net: str | Sequence[str]
    cacert: Path | Sequence[Path]
    connect_to: str | Sequence[str]
    dns: str | Sequence[str]
    proxy: str | None
    proxy_dns: bool | None
    retries: int | None
    timeout: float | None
    user_agent: str | None
    sign_key: Path | None
    signature_agent: str | None
    signature_form: Literal["draft", "cloudflare"] | None
