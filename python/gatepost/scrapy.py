"""For Scrapy's settings: `ROBOTSTXT_PARSER = "gatepost.scrapy.RobotParser"`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scrapy import robotstxt

from ._robots import Robots

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from typing_extensions import Self

__all__ = ["RobotParser"]


class RobotParser(robotstxt.RobotParser):
    """One site's robots.txt, read by RFC 9309."""

    def __init__(self, robotstxt_body: bytes) -> None:
        self.robots = Robots.parse(robotstxt_body)

    @classmethod
    def from_crawler(cls, crawler: Crawler | None, robotstxt_body: bytes) -> Self:
        return cls(robotstxt_body)

    def allowed(self, url: str | bytes, user_agent: str | bytes) -> bool:
        return self.robots._is_allowed_unchecked(user_agent, url)

    def crawl_delay(self, user_agent: str | bytes) -> float | None:
        return self.robots.crawl_delay(user_agent)
