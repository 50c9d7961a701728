import pickle
import urllib.error
import urllib.robotparser

import pytest

import gatepost
from gatepost.robotparser import RobotFileParser

FILE = """\
User-agent: MyBot
Crawl-delay: 3
Request-rate: 9/30
Disallow: /private

User-agent: *
Disallow: /cart

Sitemap: https://site.test/map.xml
"""


def answers(parser):
    agents, urls = ["MyBot/1.0", "Other", "*"], ["", "/cart", "http://site.test/private?a", "a"]
    return (
        [parser.can_fetch(agent, url) for agent in agents for url in urls],
        [(repr(parser.crawl_delay(agent)), repr(parser.request_rate(agent))) for agent in agents],
        (parser.site_maps(), str(parser), parser.mtime() > 0, parser.host, parser.path),
    )


@pytest.mark.parametrize("keeps_ends", [False, True])
def test_where_urllib_is_right_it_answers_as_urllib_does(keeps_ends):
    url = "http://site.test/robots.txt"
    ours, theirs = RobotFileParser(url), urllib.robotparser.RobotFileParser(url)
    assert {name for name in dir(type(theirs)) if not name.startswith("_")} <= set(dir(ours))
    assert answers(ours) == answers(theirs)
    for parser in ours, theirs:
        parser.parse(iter(FILE.splitlines(keeps_ends)))
    assert answers(ours) == answers(pickle.loads(pickle.dumps(ours))) == answers(theirs)


def test_wildcards_and_the_longest_match_count():
    parser = RobotFileParser()
    parser.parse([b"User-agent: *", b"", b"Disallow: /a", b"Allow: /a/b", b"Disallow: /*.pdf$"])
    assert [parser.can_fetch("x", url) for url in ["/a", "/a/b", "/c.pdf"]] == [False, True, False]


@pytest.mark.parametrize(
    ("status", "expected"),
    [(200, [True, False]), (404, [True, True]), (403, [False, False]), (503, [False, False])],
)
def test_read_replaces_what_was_known(site, status, expected):
    parser = RobotFileParser("http://site.test/robots.txt")
    for each in 503, 404, status:
        site.at("/robots.txt", FILE, status=each)
        parser.read(connect_to=site.rule, retries=0)
    assert [parser.can_fetch("Other", url) for url in ["/", "/cart"]] == expected


def test_no_response_is_an_error_of_both_libraries(site):
    site.at("/robots.txt", FILE, delay=5)
    parser = RobotFileParser("http://site.test/robots.txt")
    with pytest.raises(urllib.error.URLError) as caught:
        parser.read(timeout=0.1, **site.network)
    assert isinstance(caught.value, gatepost.NetworkError)
    assert not parser.can_fetch("Other", "/")


def test_a_file_url_is_read(example):
    parser = RobotFileParser((example / "robots.txt").as_uri())
    parser.read()
    assert [parser.can_fetch(agent, "/") for agent in ["GPTBot", "Other"]] == [False, True]


def test_a_saved_copy_replaces_an_outage(site):
    site.at("/robots.txt", status=503)
    parser = RobotFileParser("http://site.test/robots.txt")
    parser.read(**site.network)
    parser.parse(FILE.splitlines())
    assert [parser.can_fetch("a", url) for url in ["/", "//site.test/cart"]] == [True, False]


def test_a_redirect_loop_disallows_everything_as_in_urllib(site):
    site.at("/robots.txt", status=302, location="/robots.txt")
    parser = RobotFileParser("http://site.test/robots.txt")
    parser.read(**site.network)
    assert not parser.can_fetch("a", "/")
