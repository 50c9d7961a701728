import os
import subprocess
import sys

SPIDER = """
import scrapy

class Spider(scrapy.Spider):
    name = "tea"
    start_urls = ["http://site.test/"]

    def parse(self, response):
        yield from response.follow_all(css="a")
"""

# Protego, Scrapy's default, would apply TeaBot's group to TeaBot-News.
ROBOTS = """\ufeff\
User-agent: *
Disallow: /cart
Allow: /cart/help
Disallow: /*?sort=

User-agent: TeaBot
Disallow: /
"""


def test_a_real_crawl_obeys_robots_txt_through_our_parser(site, tmp_path):
    links = ["/tea", "/cart", "/cart/help", "/tea?sort=price"]
    site.at("/robots.txt", ROBOTS)
    site.at("/", "".join(f'<a href="{link}">link</a>' for link in links))
    (tmp_path / "spider.py").write_text(SPIDER)

    def crawl(user_agent):
        settings = {
            "ROBOTSTXT_OBEY": True,
            "ROBOTSTXT_PARSER": "gatepost.scrapy.RobotParser",
            "USER_AGENT": user_agent,
            "TELNETCONSOLE_ENABLED": False,
        }
        site.seen.clear()
        subprocess.run(
            [sys.executable, "-m", "scrapy", "runspider", "spider.py"]
            + [f"--set={name}={value}" for name, value in settings.items()],
            cwd=tmp_path,
            # The site stands as the proxy too, so that no name is looked up.
            env=os.environ | {"http_proxy": f"http://127.0.0.1:{site.server_port}", "no_proxy": ""},
            check=True,
            timeout=120,
        )
        return sorted(site.seen)

    assert crawl("TeaBot-News/1.0 (+https://bot.test)") == [
        "/",
        "/cart/help",
        "/robots.txt",
        "/tea",
    ]
    assert crawl("Mozilla/5.0 (compatible; TeaBot/1.0)") == ["/robots.txt"]
