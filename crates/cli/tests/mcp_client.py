"""Drives the server at a URL, or the one that the arguments start, against the site of `it/mcp.rs`."""

import asyncio
import json
import re
import sys

import httpx2
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

SITE = "http://site.test"


async def drive(session):
    async def call(tool, url, *, fails=False, **arguments):
        result = await session.call_tool(tool, {"url": url, **arguments})
        assert result.is_error == fails, result
        return result.content[0].text

    tools = {tool.name: tool for tool in (await session.list_tools()).tools}
    assert set(tools) == {"fetch", "search", "get_llms_txt", "get_permissions", "check_site"}
    schema = tools["fetch"].input_schema
    assert {"url", "max_length", "start_index", "raw"} <= set(schema["properties"])
    assert schema["required"] == ["url"]

    async def read(**arguments):
        text = await call("fetch", f"{SITE}/long", **arguments)
        content, _, rest = text.split(":\n", 1)[1].partition("\n\n[Truncated")
        return content, rest and int(re.search(r"start_index of (\d+)", rest)[1])

    first, index = await read()
    assert (len(first), index) == (5000, 5000)
    second, index = await read(start_index=index)
    whole, _ = await read(max_length=100_000)
    assert first + second == whole and not index
    assert (await read(section="end"))[0] == "## End\n\nBye\n"
    assert "#end" in await call("fetch", f"{SITE}/long#end")
    assert "#end" not in await call("fetch", f"{SITE}/long")
    assert "End" not in (await read(outline_depth=1))[0]
    assert (await read(raw=True, max_length=4))[0] == "<h1>"

    assert "Disallow: /cart" in await call("fetch", f"{SITE}/cart", fails=True)
    assert "train-ai" in await call("fetch", SITE, purpose="train-ai", fails=True)
    assert "404" in await call("fetch", f"{SITE}/gone", fails=True)
    assert "--allow-net" in await call("fetch", f"{SITE}/inward", fails=True)
    for tool in tools:
        query = {"query": "words"} if tool == "search" else {}
        assert "--allow-net" in await call(tool, "http://127.0.0.2:9/", fails=True, **query)
        await call(tool, "file:///README.md", fails=True, **query)

    found = await call("search", SITE, query="Which zebra?", phrasings=["some words"])
    assert f"Source: {SITE}/a.md#a-page" in found and "train-ai: disallow" in found, found
    assert "found from http://site.test/llms.txt" in found and "Disallow: /cart" in found, found
    assert "train-ai" in await call("search", SITE, query="words", purpose="train-ai", fails=True)
    assert (await read(query="bye"))[0].endswith("## End\n\nBye\n")
    assert f"The whole has {len(whole):,} characters" in await call("fetch", f"{SITE}/long")

    assert "# Acme" in await call("get_llms_txt", f"{SITE}/docs/page")
    permitted = json.loads(await call("get_permissions", f"{SITE}/long"))
    assert permitted["allowed"] and permitted["usage"]["train-ai"] == "disallow"
    assert not json.loads(await call("get_permissions", f"{SITE}/cart"))["allowed"]
    findings = await call("check_site", SITE)
    assert "link-broken" in findings and "link-disallowed" in findings, findings

    assert [prompt.name for prompt in (await session.list_prompts()).prompts] == ["fetch"]
    for path, words in [("long", "Bye"), ("cart", "Disallow: /cart")]:
        prompt = await session.get_prompt("fetch", {"url": f"{SITE}/{path}"})
        assert words in prompt.messages[0].content.text


def transport():
    if not sys.argv[1].startswith("http://"):
        return stdio_client(StdioServerParameters(command=sys.argv[1], args=sys.argv[2:]))
    headers = {"Authorization": f"Bearer {sys.argv[2]}"}
    client = httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False)
    return streamable_http_client(sys.argv[1], http_client=client)


async def main():
    async with transport() as streams, ClientSession(*streams) as session:
        await session.initialize()
        await asyncio.wait_for(drive(session), 120)


asyncio.run(main())
