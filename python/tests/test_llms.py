import copy
import json
import pickle

import pytest

import gatepost

FILE = "# Tea\n\n> We sell it.\n\nSince 1901.\n\n## Docs\n- [Brew](/b.md): how\n- [Buy](/c.md)\n"


def test_a_file_is_parsed_from_any_encoding():
    parsed = gatepost.LlmsTxt.parse(FILE.replace("\n", "\r\n").encode("utf-16"))
    assert parsed == gatepost.LlmsTxt.parse(FILE) == pickle.loads(pickle.dumps(parsed))
    assert (parsed.title, parsed.summary, parsed.details) == ("Tea", "We sell it.", "Since 1901.")
    link = gatepost.Link(title="Brew", url="/b.md", notes="how", line=8, form="item")
    assert parsed.sections[0].links[0] == link
    assert gatepost.LlmsTxt.parse("Words").departures[0].kind == "no-title"


def test_the_stand_in_has_the_shape_of_the_reference_parser():
    parsed = gatepost.parse_llms_file(FILE + "## Docs\n* [More](/d.md)\n")
    assert json.loads(json.dumps(parsed)) == {
        "title": "Tea",
        "summary": "We sell it.",
        "info": "Since 1901.",
        "sections": {
            "Docs": [
                {"title": "Brew", "url": "/b.md", "desc": "how"},
                {"title": "Buy", "url": "/c.md", "desc": None},
                {"title": "More", "url": "/d.md", "desc": None},
            ]
        },
    }
    assert parsed.sections.Docs[0].url == "/b.md"
    assert pickle.loads(pickle.dumps(parsed)) == copy.deepcopy(parsed) == parsed
    assert gatepost.parse_llms_file("# T") == {
        "title": "T",
        "summary": None,
        "info": "",
        "sections": {},
    }


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(gatepost.Unreadable, match="64 MiB"):
        gatepost.LlmsTxt.parse(bytes(65 << 20))


@pytest.mark.parametrize(
    ("body", "file", "response", "expected"),
    [
        (FILE, "llms", {}, ("present", "ok")),
        ("<!doctype html><title>Tea</title><p>Hello", "llms", {}, ("absent", "html")),
        (FILE, "llms", {"status": 404}, ("absent", "not-found")),
        ("", "robots", {"status": 429}, ("blocked", "rate-limited")),
        (
            "",
            "robots",
            {"status": 403, "headers": {"CF-Mitigated": "challenge"}},
            ("blocked", "challenge"),
        ),
    ],
)
def test_the_verdict(body, file, response, expected):
    verdict = gatepost.classify(body, file, **response)
    assert (verdict.state, verdict.reason) == expected


def test_a_link_in_anothers_notes_is_no_entry():
    parsed = gatepost.parse_llms_file("# A\n## B\n- [c](/c): see [d](/d)").copy()
    assert [link.url for link in parsed.sections.B] == ["/c"]
