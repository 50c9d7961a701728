import asyncio

import pytest

import gatepost

SITE = "http://site.test"


@pytest.fixture
def docs(site):
    site.at("/robots.txt", "User-agent: *\nDisallow: /cart\nContent-Usage: train-ai=n")
    site.at("/", "<title>Tea</title><p>Hello. <a href=/a>Brewing</a> <a href=/cart>Cart</a>")
    site.at("/a", "<h1>Brewing</h1><p>Boil.<h2 id=green>Green</h2><p>Steep for two minutes.")
    return site


def test_a_site_and_a_page_are_searched(docs):
    found = gatepost.search(SITE, "brewing time", "steep minutes", **docs.network)
    best = found.results[0]
    assert (best.url, best.headings) == (f"{SITE}/a#green", ["Brewing", "Green"])
    assert (best.usage["train-ai"], best.closed_to) == ("disallow", ["train-ai"])
    assert found.searched.source == "links"
    assert asyncio.run(gatepost.search_async(SITE, "steep", **docs.network)).results == [best]
    assert gatepost.fetch(f"{SITE}/a", query="steep", **docs.network).results == [best]
    assert "Steep" not in gatepost.to_markdown("<h1>A</h1>Boil<h2>B</h2>Steep", query="boil")
    with pytest.raises(gatepost.Refused):
        gatepost.search(SITE, "steep", purpose="train-ai", **docs.network)
    with pytest.raises(gatepost.InvalidArgument, match="no word"):
        gatepost.search(SITE, **docs.network)


def test_a_crawl_is_read_searched_and_refreshed(docs, tmp_path):
    summary = gatepost.crawl(SITE, tmp_path / "a.db", **docs.network)
    assert (summary.new, summary.skipped[0].reason) == (2, "disallowed")
    file = gatepost.CrawlFile(tmp_path / "a.db")
    assert file.search("steep").results[0].url == f"{SITE}/a#green"
    assert [len(chunks) for _, chunks in file.chunks(100)] == [1, 2]
    assert file.write_folder(tmp_path / "out").files == 2
    asyncio.run(gatepost.crawl_async(SITE, tmp_path / "a.db", exclude="/a", **docs.network))
    assert [page.change for page in file.pages()] == ["same", "gone"]
    with pytest.raises(gatepost.Unreadable, match="does not exist"):
        gatepost.CrawlFile(tmp_path / "b.db")


def test_a_header_is_sent_and_an_apis_error_keeps_its_body(site):
    site.at("/a", '{"error": "expired"}', status=401)
    with pytest.raises(gatepost.StatusError) as raised:
        gatepost.fetch(f"{SITE}/a", header="X-Token: 1", **site.network)
    assert (raised.value.body, site.last_headers["x-token"]) == ('{"error": "expired"}', "1")
    with pytest.raises(gatepost.InvalidArgument, match="header_origin"):
        gatepost.Client(header="X-Token: 1")


def test_a_pdf_is_converted_and_raw_gives_its_bytes(site, shared):
    pdf = (shared / "pdfs" / "multicolumn.pdf").read_bytes()
    site.routes["/a"] = (200, {}, pdf, 0)
    assert "## Abstract" in gatepost.fetch(f"{SITE}/a", **site.network).content
    assert gatepost.fetch(f"{SITE}/a", form="raw", **site.network).body == pdf
    with pytest.raises(gatepost.Unreadable, match="password"):
        gatepost.to_markdown((shared / "pdfs" / "libreoffice-writer-password.pdf").read_bytes())
