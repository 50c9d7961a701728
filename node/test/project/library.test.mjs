import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { Worker } from "node:worker_threads";
import * as gatepost from "gatepost";

const { Robots, GatepostError } = gatepost;
const PAGES = {
  "/robots.txt": ["text/plain", "User-agent: *\nDisallow: /cart\nContent-Usage: train-ai=n"],
  "/llms.txt": ["text/plain", "# Tea\n\n## Docs\n- [Brewing](/brew.md)\n- [Gone](/gone.md)"],
  "/brew.md": ["text/markdown", "# Brewing\n\nLet the kettle cool for green tea."],
  "/logo.png": ["image/png", Buffer.from("\x89PNG\0\0\0\0", "latin1")],
};
const seen = [];
// The site shares this event loop, so no call could end if it blocked the loop.
const site = createServer((request, response) => {
  seen.push(request);
  const [type, body] = PAGES[request.url] ?? ["text/plain", "Not found"];
  if (request.url === "/slow.md") return site.emit("waiting", request);
  response.writeHead(request.url in PAGES ? 200 : 404, { "content-type": type }).end(body);
});
await once(site.listen(0, "127.0.0.1"), "listening");
after(() => site.close().closeAllConnections());
const network = { allowNet: "127.0.0.1", connectTo: `::127.0.0.1:${site.address().port}` };

test("ESM and CommonJS have the same exports", () => {
  assert.deepEqual({ ...gatepost }, { ...createRequire(import.meta.url)("gatepost") });
});

test("robots.txt is read in any encoding, with its preferences and a page's headers", () => {
  const robots = Robots.parse(Buffer.from(`\ufeff${PAGES["/robots.txt"][1]}`, "utf16le"));
  assert.equal(robots.isAllowed("MyBot", new URL("http://site.test/cart")), false);
  for (const headers of [
    { "Content-Usage": ["search=n"] },
    new Headers({ "content-usage": "search=n" }),
  ]) {
    const { usage } = robots.decide("MyBot", "/", headers);
    assert.deepEqual([usage["train-ai"], usage.search], ["disallow", "disallow"]);
  }
  assert.deepEqual(robots.stances().GPTBot, { access: "partial", named: false });
  assert.deepEqual(robots.groups[0].rules, [{ allow: false, pattern: "/cart", line: 2 }]);
  assert.equal(Robots.parse("User-agent: *\nDisallow: /", { maxBytes: 16 }).truncated, true);
});

test("a wrong argument is named", async () => {
  const invalid = (message) => ({ name: "GatepostError", code: "InvalidArgument", message });
  assert.throws(() => Robots.parse("").isAllowed("/cart", "MyBot"), invalid(/MyBot/));
  assert.throws(() => Robots.parse(5), GatepostError);
  assert.throws(() => gatepost.convert("<p>", { maxTokens: 1.5 }), invalid(/maxTokens/));
  await assert.rejects(gatepost.fetch("site.test", { max_tokens: 1 }), invalid(/max_tokens/));
});

test("a damaged PDF is an error of its own", () => {
  assert.throws(() => gatepost.convert(Buffer.from("%PDF-1.7\nbroken")), { code: "Unreadable" });
});

test("fetch gives a page or says why not, and asks for robots.txt once", async () => {
  const fetch = (path, options) =>
    gatepost.fetch(`http://site.test${path}`, { ...network, agent: "Once", ...options });
  assert.match((await fetch("/brew.md")).content, /kettle/);
  assert.deepEqual((await fetch("/logo.png", { form: "raw" })).body, PAGES["/logo.png"][1]);
  await assert.rejects(fetch("/cart"), { code: "Refused", rule: "Disallow: /cart", line: 2 });
  await assert.rejects(fetch("/brew.md", { purpose: "train-ai" }), { code: "Refused" });
  await assert.rejects(fetch("/gone.md"), { code: "StatusError", status: 404 });
  const own = seen.filter((it) => it.headers["user-agent"].startsWith("Once"));
  assert.equal(own.filter((it) => it.url === "/robots.txt").length, 1);
  await assert.rejects(gatepost.fetch("http://127.0.0.2:9/", { allowNet: "127.0.0.1" }), {
    code: "NetworkError",
    reason: "guard",
  });
  await fetch("/brew.md", { header: "X-Key: 1" });
  assert.equal(seen.findLast((it) => it.url === "/brew.md").headers["x-key"], "1");
});

test("search and check give the commands' results", async () => {
  const { results } = await gatepost.search("http://site.test", "green tea", network);
  assert.match(results[0].url, /brew\.md/);
  const report = await gatepost.check("http://site.test", network);
  assert.deepEqual([report.passed, report.findings[0].rule], [false, "link-broken"]);
});

test("a signal ends a request", async () => {
  const controller = new AbortController();
  const page = gatepost.fetch("http://site.test/slow.md", {
    ...network,
    timeout: 600,
    signal: controller.signal,
  });
  const [request] = await once(site, "waiting");
  controller.abort();
  await Promise.all([assert.rejects(page, { name: "AbortError" }), once(request.socket, "close")]);
});

test("a worker thread can use it, and can be ended during a call", async () => {
  const code = `require("gatepost").fetch("http://site.test/slow.md", ${JSON.stringify(network)})`;
  const worker = new Worker(code, { eval: true });
  const [request] = await once(site, "waiting");
  await worker.terminate();
  request.socket.end("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
  assert.match((await gatepost.fetch("http://site.test/brew.md", network)).content, /kettle/);
});
