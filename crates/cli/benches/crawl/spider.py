"""The peer of `gatepost crawl`: Scrapy follows every link, and trafilatura makes the Markdown."""

from collections.abc import Iterator
from typing import Any, ClassVar

import scrapy
import trafilatura
from scrapy.http import Response, TextResponse
from scrapy.linkextractors import LinkExtractor


class Manual(scrapy.Spider):
    name = "manual"
    allowed_domains: ClassVar = ["localhost"]
    links = LinkExtractor()

    def __init__(self, url: str, **options: Any) -> None:
        super().__init__(**options)
        self.start_urls = [url]

    def parse(self, response: Response, **_: Any) -> Iterator[scrapy.Request | dict[str, Any]]:
        if isinstance(response, TextResponse):
            content = trafilatura.extract(response.text, output_format="markdown")
            yield {"url": response.url, "content": content}
            yield from response.follow_all(self.links.extract_links(response))
