import pickle

import pytest

import gatepost

PAGE = """<html lang=en><title>Tea</title><link rel=canonical href=/tea><nav>Home</nav>
<main><h1>Tea</h1><a href=cups>Cups</a><h2 id=pot>Pots</h2><footer><h2>More</h2></footer></main>"""


def test_html_becomes_a_string_that_knows_its_page():
    text = gatepost.to_markdown(PAGE, url="https://a.test/docs/")
    assert text == text.content == "# Tea\n\n[Cups](https://a.test/docs/cups)\n\n## Pots\n"
    assert (text.title, text.lang, text.canonical) == ("Tea", "en", "https://a.test/tea")
    assert "More" in text.notes[0] and not text.needs_script
    assert pickle.loads(pickle.dumps(text)).notes == text.notes


def test_it_takes_bytes_and_the_options_of_a_fetch():
    assert gatepost.to_markdown(PAGE.encode("utf-16"), section="pot") == "## Pots\n"
    assert gatepost.to_markdown(PAGE, full_page=True).startswith("Home")
    assert len(gatepost.to_markdown(PAGE, outline_depth=1).splitlines()) == 1
    assert gatepost.to_markdown("<div id=root></div><script src=a.js></script>").needs_script


def test_faults_are_typed():
    with pytest.raises(gatepost.Unreadable, match="nested deeper"):
        gatepost.to_markdown("<div>" * 3000)
    with pytest.raises(gatepost.InvalidArgument, match="url"):
        gatepost.to_markdown(PAGE, url="file:///etc")
