from dataclasses import asdict

import gatepost
from gatepost import _native
from gatepost._records import record


def test_a_new_key_in_the_json_breaks_no_result():
    stance = record(gatepost.Stance, {"access": "blocked", "named": True, "added_later": 1})
    assert stance == gatepost.Stance(access="blocked", named=True)


def test_the_results_have_a_field_for_every_key_of_today():
    robots = gatepost.Robots.parse("User-agent: *\nContent-Usage: train-ai=n\nDisallow: /a")
    assert asdict(robots.decide("Bot", "/b")) == robots._decide("Bot", "/b", ())
    llms = "# A\n\n## B\n- [C](/c.md): D\n"
    assert asdict(gatepost.LlmsTxt.parse(llms)) == _native.parse_llms(llms)
    assert _native.to_markdown("<h1>Tea</h1>", {}).keys() <= gatepost.Page.__annotations__.keys()
