const assert = require("node:assert/strict");
const { test } = require("node:test");
const robotsParser = require("gatepost/robots-parser");

const FILE = `User-agent: *
Disallow: /dir/
Allow: /dir/open
Crawl-delay: 1.5
User-agent: TeaBot
Disallow: /é*?
Sitemap: https://site.test/s.xml
Host: Site.test`;
const robots = robotsParser("https://site.test/robots.txt", FILE);
const answers = (url, agent) => [
  robots.isAllowed(url, agent),
  robots.isDisallowed(url, agent),
  robots.getMatchingLineNumber(url, agent),
];

test("a URL is judged as a client would request it", () => {
  assert.deepEqual(answers("https://site.test/dir/a"), [false, true, 2]);
  assert.deepEqual(answers("https://site.test/dir/open", "OtherBot"), [true, false, 3]);
  assert.deepEqual(answers("https://site.test//a/dir/"), [true, false, -1]);
  assert.deepEqual(answers("https://site.test"), [true, false, -1]);
  for (const url of [
    "HTTPS://me@SITE.test:443/dir/a#b",
    "https://site.test/x/../dir/",
    new URL("https://site.test/dir/"),
  ]) {
    assert.deepEqual(answers(url), [false, true, 2], url);
  }
  for (const agent of ["teabot", "TeaBot/1.0", "Mozilla/5.0 (compatible; TeaBot/1.0)"]) {
    assert.deepEqual(answers("https://site.test/é?", agent), [false, true, 6], agent);
  }
});

test("a URL of another site has no answer", () => {
  for (const url of [
    "http://site.test/",
    "https://site.test:8443/",
    "https://site.test.other.test/",
    "/dir/",
    "http://[",
    undefined,
  ]) {
    assert.deepEqual(answers(url), [undefined, true, -1], url);
  }
  assert.equal(robotsParser("/robots.txt", FILE).isAllowed("/dir/"), false);
  assert.equal(robotsParser("http://[", FILE).isAllowed("http://["), undefined);
});

test("only a crawler's own group disallows explicitly", () => {
  assert.equal(robots.isExplicitlyDisallowed("https://site.test/é?", "TeaBot"), true);
  assert.equal(robots.isExplicitlyDisallowed("https://site.test/dir/", "OtherBot"), false);
});

test("records have robots-parser's values, also where they are missing", () => {
  const records = (it) => [it.getCrawlDelay(), it.getSitemaps(), it.getPreferredHost()];
  assert.deepEqual(records(robots), [1.5, ["https://site.test/s.xml"], "site.test"]);
  assert.deepEqual(records(robotsParser("https://site.test/robots.txt", null)), [
    undefined,
    [],
    null,
  ]);
});
