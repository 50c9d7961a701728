import json
import pickle
import sys
import threading
from functools import cache

import pytest

import gatepost
from gatepost import Robots

FILE = """\
User-agent: *
Disallow: /cart
Disallow: /café
Content-Usage: train-ai=n
Crawl-delay: 1.5
Request-rate: 3/1m

User-agent: Googlebot
User-agent: MyBot
Disallow: /

Sitemap: https://site.test/map.xml
SOM-Endpoint: https://site.test/som
SOM-Format: markdown
"""


@pytest.mark.parametrize(
    "body",
    [
        FILE,
        "\ufeff" + FILE.replace("\n", "\r\n"),
        FILE.encode(),
        FILE.encode("utf-16"),
        bytearray(FILE.encode()),
        memoryview(FILE.encode()),
        FILE.encode().decode("ascii", "surrogateescape"),
        FILE + "# \ud800",
    ],
)
def test_any_form_of_the_text_gives_the_same_answers_even_after_a_pickle(body):
    parsed = Robots.parse(body)
    for robots in parsed, pickle.loads(pickle.dumps(parsed)):
        assert type(robots) is Robots
        assert robots.is_allowed("Other", "https://site.test/tea")
        assert not robots.is_allowed(b"Other", b"/cart/1")
        assert not robots.is_allowed("Other", "/caf%C3%A9")


def test_the_training_opt_out_is_a_source_of_train_ai():
    robots = gatepost.Robots.parse("User-agent: __usage_ai-training\nDisallow: /\n")
    decision = robots.decide("MyBot", "/tea")
    source = decision.usage_sources["train-ai"]
    assert (decision.allowed, decision.usage["train-ai"]) == (True, "disallow")
    assert (source.field, source.line) == ("__usage_ai-training", 2)


def test_a_decision_names_its_line_and_the_usage():
    robots = Robots.parse(FILE)
    refusal = robots.decide("Other", "/cart")
    assert (bool(refusal), refusal.line, refusal.rule) == (False, 2, "Disallow: /cart")
    permit = robots.decide("Other", "/", {"Content-Signal": "search=yes"})
    assert permit.usage == {"train-ai": "disallow", "ai-use": "unknown", "search": "allow"}
    assert permit.usage_sources["train-ai"].line == 4
    assert pickle.loads(pickle.dumps(permit)) == permit


def test_records_and_stances():
    robots = Robots.parse(FILE)
    assert (robots.crawl_delay("Other"), robots.crawl_delay("MyBot")) == (1.5, None)
    assert robots.request_rate("Other") == (3, 60)
    assert robots.sitemaps == ["https://site.test/map.xml"]
    assert (robots.som.endpoint, robots.som.format) == ("https://site.test/som", "markdown")
    assert robots.groups[1].agents == ["Googlebot", "MyBot"]
    assert robots.groups[1].rules == [gatepost.Rule(allow=False, pattern="/", line=10)]
    assert robots.stance("MyBot") == gatepost.Stance(access="blocked", named=True)
    assert robots.stances()["GPTBot"] == gatepost.Stance(access="partial", named=False)


@pytest.mark.parametrize(
    ("agent", "allowed"),
    [
        ("MyBot/2.0 (+https://bot.test)", False),
        ("Mozilla/5.0 (compatible; MyBot/2.0)", False),
        ("Applebot", False),
        ("Mozilla/5.0 (compatible; NotMyBot/2.0; like Googlebot)", True),
    ],
)
def test_an_agent_may_be_a_whole_user_agent_or_have_a_fallback(agent, allowed):
    assert Robots.parse(FILE).is_allowed(agent, "/tea") is allowed


def test_dialects_and_the_size_limit_outlast_a_pickle():
    body = "User-agent: *\nDisallow: /\nAllow: /tea\n"
    variants = [{}, {"dialect": "1994"}, {"max_bytes": 30}]
    copies = [pickle.loads(pickle.dumps(Robots.parse(body, **each), 0)) for each in variants]
    answers = [(robots.is_allowed("a", "/tea"), robots.truncated) for robots in copies]
    assert answers == [(True, False), (False, False), (False, True)]


@pytest.mark.parametrize(
    ("status", "allowed"), [(200, False), (403, True), (429, False), (503, False), (None, False)]
)
def test_a_status_sets_the_policy(status, allowed):
    robots = pickle.loads(pickle.dumps(Robots.from_response(status, FILE)))
    assert robots.is_allowed("Other", "/cart") is allowed
    assert robots.unreachable is (status not in (200, 403))


def test_mistakes_are_raised():
    with pytest.raises(gatepost.InvalidArgument, match="neither a URL nor a path"):
        Robots.parse(FILE).is_allowed("https://site.test/", "MyBot")
    with pytest.raises(ValueError, match="rfc9309, google and 1994"):
        Robots.parse(FILE, dialect="bing")
    with pytest.raises(TypeError, match="str or bytes, not NoneType"):
        Robots.parse(None)


def test_other_threads_run_during_a_long_parse():
    body, order, may_run = b"User-agent: *\n" + b"Disallow: /a\n" * 1_000_000, [], threading.Event()
    other = threading.Thread(target=lambda: (may_run.wait(), order.append("other")))
    interval = sys.getswitchinterval()
    # Then only a call that gives up the interpreter lets the other thread in.
    sys.setswitchinterval(1000)
    try:
        other.start()
        may_run.set()
        Robots.parse(body, max_bytes=len(body))
        order.append("parsed")
        other.join()
    finally:
        sys.setswitchinterval(interval)
    assert order == ["other", "parsed"]


def test_the_google_dialect_agrees_with_google_on_real_files(shared):
    @cache
    def parsed(name):
        body = (shared / "robots" / "files" / name).read_bytes()
        return Robots.parse(body, dialect="google", max_bytes=len(body) + 1)

    lines = (shared / "robots" / "queries.jsonl").read_bytes().splitlines()
    queries = [json.loads(line) for line in lines]
    wrong = [
        query
        for query in queries
        if parsed(query["file"]).is_allowed(query["agent"], query["url"]) != query["allowed"]
    ]
    assert (len(queries), wrong) == (34_410, [])


def test_bytes_that_are_not_utf8_and_lists_of_header_lines():
    robots = gatepost.Robots.parse(b"User-agent: *\nDisallow: /caf\xe9")
    assert not any(robots.is_allowed("a", url) for url in [b"/caf\xe9", "/caf\udce9"])
    headers = {b"Content-Usage": [b"search=y", b"train-ai=n"]}
    assert robots.decide("a", "/", headers).usage["train-ai"] == "disallow"


def test_a_pickle_of_the_first_release_loads():
    stored = b"cgatepost\nRobots\n(VUser-agent: *\\u000aDisallow: /a\nVrfc9309\nI512000\nI200\ntR."
    assert not pickle.loads(stored).is_allowed("MyBot", "/a")
