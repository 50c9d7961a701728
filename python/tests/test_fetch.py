import asyncio
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time

import pytest

import gatepost

URL = "http://site.test/tea"
PAGE = "<h1>Tea</h1><p>Boil water.</p><h2>Cups</h2><p>Warm them.</p>"


@pytest.fixture(autouse=True)
def pages(site):
    site.at("/robots.txt", "User-agent: *\nDisallow: /cart\nContent-Usage: train-ai=n\n")
    site.at("/tea", PAGE)
    site.at("/slow", PAGE, delay=10)


def test_a_page_comes_as_markdown_with_its_terms(site):
    page = gatepost.fetch(URL, **site.network)
    assert page.content.startswith("# Tea\n\nBoil water.")
    assert (page.source, page.usage["train-ai"]) == ("html", "disallow")
    assert (page.title, page.status, page.needs_script) == ("Tea", 200, False)
    assert pickle.loads(pickle.dumps(page)) == page
    assert "Boil" not in gatepost.fetch(URL.encode(), section="cups", **site.network).content
    assert gatepost.fetch(URL, form="raw", **site.network).content == PAGE
    assert site.seen.count("/robots.txt") == 1


def test_refusals_and_faults_are_typed_and_pickle(site):
    client = gatepost.Client(agent="MyBot", **site.network)
    with pytest.raises(gatepost.Refused, match="Disallow: /cart") as caught:
        client.fetch("http://site.test/cart")
    refusal = pickle.loads(pickle.dumps(caught.value))
    assert (refusal.reason, refusal.line, "/cart" in site.seen) == ("disallowed", 2, False)
    with pytest.raises(gatepost.Refused) as caught:
        client.fetch(URL, purpose="train-ai")
    assert caught.value.reason == "purpose"
    with pytest.raises(gatepost.StatusError) as caught:
        client.fetch("http://site.test/gone")
    assert (caught.value.status, caught.value.reason) == (404, "not-found")


def test_the_guard_exempts_nothing(site):
    for call in gatepost.fetch, gatepost.check:
        with pytest.raises(gatepost.NetworkError, match="--allow-net") as caught:
            call(URL, connect_to=site.rule)
        assert (caught.value.reason, site.seen) == ("guard", [])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"porpose": "search"}, TypeError, "unexpected keyword argument 'porpose'"),
        ({"purpose": "fun"}, gatepost.InvalidArgument, "train-ai, ai-use, search"),
        ({"timeout": -1}, gatepost.InvalidArgument, "invalid timeout"),
        ({"max_tokens": 0}, gatepost.InvalidArgument, "invalid max_tokens"),
        ({"form": "som", "max_tokens": 9}, gatepost.InvalidArgument, "one JSON document"),
    ],
)
def test_a_wrong_option_is_named_before_any_request(site, options, error, message):
    with pytest.raises(error, match=message):
        gatepost.fetch(URL, **site.network, **options)
    assert site.seen == []


def test_tasks_share_one_robots_txt_and_one_can_be_cancelled(site):
    async def main():
        client = gatepost.Client(**site.network)
        slow = asyncio.create_task(client.fetch_async("http://site.test/slow"))
        pages = await asyncio.gather(*(client.fetch_async(URL) for _ in range(20)))
        assert slow.cancel()
        with pytest.raises(gatepost.Refused):
            await client.fetch_async("http://site.test/cart")
        return pages

    assert [page.final_url for page in asyncio.run(main())] == [URL] * 20
    assert site.seen.count("/robots.txt") == 1
    assert asyncio.run(gatepost.fetch_async(URL, **site.network)).tokens > 0


def fetch_into(queue, client):
    queue.put(client.fetch(URL).source)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_used_client_works_in_another_process(site, method):
    client, context = gatepost.Client(**site.network), multiprocessing.get_context(method)
    client.fetch(URL)
    queue = context.Queue()
    child = context.Process(target=fetch_into, args=(queue, client), daemon=True)
    child.start()
    assert queue.get(timeout=60) == client.fetch(URL).source == "html"


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", "import gatepost; gatepost.fetch('{url}', connect_to='{rule}', allow_net='{net}')"],
        ["-m", "gatepost", "fetch", "{url}", "--connect-to={rule}", "--allow-net={net}"],
    ],
)
def test_ctrl_c_ends_a_wait(site, arguments, tmp_path):
    # A job in the background ignores it, and its children would too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    words = {"url": "http://site.test/slow", "rule": site.rule, "net": "127.0.0.1"}
    child = subprocess.Popen(
        [sys.executable, *(argument.format(**words) for argument in arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"GATEPOST_CACHE_DIR": str(tmp_path)},
    )
    while "/slow" not in site.seen and child.poll() is None:
        time.sleep(0.01)
    child.send_signal(signal.SIGINT)
    assert (child.communicate(timeout=60)[0], child.returncode) == (b"", -signal.SIGINT)
