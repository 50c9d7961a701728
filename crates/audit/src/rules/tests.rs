//! Applies each rule to evidence that is built in memory, with no process and no socket.

use std::collections::HashMap;

use gatepost_crawlers::Registry;
use gatepost_evidence::{Exchange, FileKind, Headers, Hop, Probe, Response};
use url::Url;

use super::{RULES, apply_rules};
use crate::audited_site::AuditedSite;
use crate::evidence::{Evidence, FetchedFile, LlmsFile, RobotsFile, UnlistedPages};
use crate::finding::Finding;
use crate::negotiation::Negotiated;
use crate::twins::TwinComparison;
use crate::url_check::UrlCheck;

const ROBOTS: &str = "User-agent: *\nDisallow: /drafts/\n";
const LLMS: &str = "# Acme\n\n> Tools.\n\n## Docs\n\n- [Start](/a.md): first steps\n";
const CACHING: &str = "max-age=3600, stale-if-error=86400";
const MAX_LINKS: usize = 2;
const SOM: &str = "SOM-Endpoint: https://acme.test/som\nSOM-Format: markdown\n";
const CARD: &str = r#"{"name": "A", "description": "B", "version": "1", "capabilities": {},
    "defaultInputModes": [], "defaultOutputModes": [], "skills": [],
    "url": "https://acme.test/a2a", "protocolVersion": "0.3"}"#;

#[derive(Clone)]
struct Reply {
    status: u16,
    headers: HashMap<&'static str, &'static str>,
    body: String,
    /// How many permanent redirects lead to it.
    redirects: usize,
}

impl Reply {
    fn header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.insert(name, value);
        self
    }

    fn exchange(&self, url: &Url) -> Exchange {
        let after =
            |hops: usize| if hops == 0 { url.clone() } else { at(&format!("/moved/{hops}")) };
        let headers: Headers = self.headers.iter().map(|(&name, &value)| (name, value)).collect();
        let body = self.body.clone().into_bytes();
        let response = Response::new(after(self.redirects), self.status, headers, body);
        let hop = |nth| Hop { url: after(nth), status: 301, target: Some(after(nth + 1)) };
        let hops = (0..self.redirects).map(hop).collect();
        Exchange { hops, ..Exchange::answered(Probe::request(url.clone()), response) }
    }
}

fn text(body: &str) -> Reply {
    let headers = [("content-type", "text/plain; charset=utf-8"), ("cache-control", CACHING)];
    Reply { status: 200, headers: headers.into(), body: body.to_owned(), redirects: 0 }
}

fn html(title: &str) -> Reply {
    let page = format!("<!doctype html><html><title>{title}</title><body><h1>{title}</h1></html>");
    text(&page).header("content-type", "text/html")
}

fn page(body: &str) -> Reply {
    text(&format!("<!doctype html><html><body>{body}")).header("content-type", "text/html")
}

fn status(status: u16) -> Reply {
    Reply { status, ..text("") }
}

fn redirected(redirects: usize, reply: Reply) -> Reply {
    Reply { redirects, ..reply }
}

/// Resolves a path against the audited site. A whole URL stays as it is.
fn at(path: &str) -> Url {
    Url::parse("https://acme.test/").unwrap().join(path).unwrap()
}

/// What a live site answers.
struct TestSite {
    replies: HashMap<Url, Reply>,
    robots_for_gptbot: Option<Reply>,
    /// The home page's answer to `Accept: text/markdown`.
    home_as_markdown: Option<Reply>,
    unlisted: Vec<Url>,
}

/// A site in which no rule finds anything.
fn healthy() -> TestSite {
    TestSite {
        replies: HashMap::new(),
        robots_for_gptbot: None,
        home_as_markdown: None,
        unlisted: Vec::new(),
    }
    .with("/robots.txt", text(ROBOTS))
    .with("/llms.txt", text(LLMS))
    .with("/", html("Acme").header("link", "</llms.txt>; rel=describedby"))
    .with("/a.md", text("# Start\n\nInstall it.\n"))
}

fn with(path: &str, reply: Reply) -> TestSite {
    healthy().with(path, reply)
}

fn robots(lines: &str) -> TestSite {
    with("/robots.txt", text(lines))
}

fn robots_plus(lines: &str) -> TestSite {
    robots(&format!("{ROBOTS}{lines}"))
}

fn robots_header(name: &'static str, value: &'static str) -> TestSite {
    with("/robots.txt", text(ROBOTS).header(name, value))
}

fn llms_plus(lines: &str) -> TestSite {
    with("/llms.txt", text(&format!("{LLMS}{lines}")))
}

/// The healthy site, whose llms.txt also links to `url`.
fn linking_to(url: &str, reply: Reply) -> TestSite {
    llms_plus(&format!("- [More]({url})\n")).with(url, reply)
}

impl TestSite {
    fn with(mut self, path: &str, reply: Reply) -> Self {
        self.replies.insert(at(path), reply);
        self
    }

    fn findings(&self, registry: &Registry) -> Vec<Finding> {
        let site = AuditedSite::live(&at("/"));
        let exchange = |url: Url| self.replies.get(&url).map(|reply| reply.exchange(&url));
        let file = |kind| {
            let probe = Probe::new(kind, exchange(site.url_of(kind)).unwrap());
            FetchedFile::new(probe, &site, None)
        };
        let mut evidence = Evidence::new(site.clone(), registry, MAX_LINKS, 50_000);
        evidence.robots = Some(RobotsFile::new(file(FileKind::Robots)));
        evidence.llms.push(LlmsFile::new(file(FileKind::Llms)).unwrap());
        evidence.page = Some(at("/"));
        evidence.som_answer = exchange(at("/som"));
        for (url, reply) in &self.replies {
            let checked = UrlCheck::of(&reply.exchange(url), None, site.owns(url));
            evidence.checked_urls.insert(url.clone(), checked);
        }
        if let Some(reply) = &self.robots_for_gptbot {
            let probe = Probe::new(FileKind::Robots, reply.exchange(&at("/robots.txt")));
            evidence.crawler_probes.push(("GPTBot".to_owned(), probe));
        }
        let response = |path| exchange(at(path)).and_then(|it| it.response);
        if let Some((twin, page)) = response("/a.md").zip(response("/a")) {
            evidence.twin_comparisons.extend(TwinComparison::of(
                at("/a.md"),
                &twin,
                &page,
                &Default::default(),
            ));
        }
        let negotiated = self
            .home_as_markdown
            .iter()
            .map(|it| (at("/"), Negotiated::of(&it.exchange(&at("/")))));
        evidence.negotiation.pages.extend(negotiated);
        evidence.unlisted = (!self.unlisted.is_empty()).then(|| UnlistedPages {
            missing: self.unlisted.clone(),
            expected: 9,
            source: "the sitemap's",
        });
        apply_rules(&evidence, |_| true)
    }
}

struct Case {
    rule: &'static str,
    /// A site that has the rule's fault.
    fires: TestSite,
    /// The severity of its one finding, a colon, and a part of the message.
    says: &'static str,
    /// A site that comes near the fault, and does not have it.
    passes: TestSite,
}

fn cases() -> Vec<Case> {
    let for_gptbot = |reply| TestSite { robots_for_gptbot: Some(reply), ..healthy() };
    let accented = || text(&format!("{LLMS}- [Café](/a.md#menu)\n"));
    let padding = "# Padding, to fill the 500 KiB that crawlers read.\n".repeat(11_000);
    let sitemap = |reply| robots_plus("Sitemap: https://acme.test/map.xml").with("/map.xml", reply);
    let signal = |value| {
        robots_plus("Content-Signal: ai-train=no\n")
            .with("/a.md", text("# Start\n").header("content-signal", value))
    };
    vec![
        Case {
            rule: "robots-unreachable",
            fires: with("/robots.txt", status(503)),
            says: "error: answers 503",
            passes: with("/robots.txt", status(404)),
        },
        Case {
            rule: "robots-missing",
            fires: with("/robots.txt", status(404)),
            says: "note: there is no robots.txt",
            passes: with("/robots.txt", status(503)),
        },
        Case {
            rule: "llms-missing",
            fires: with("/llms.txt", status(404)),
            says: "note: there is no llms.txt",
            passes: with("/llms.txt", html("Acme")),
        },
        Case {
            rule: "not-the-file",
            fires: with("/llms.txt", html("Acme")),
            says: "error: llms.txt answers 200, but",
            passes: robots("# No rules\n"),
        },
        Case {
            rule: "challenge",
            fires: with("/llms.txt", status(403).header("cf-mitigated", "challenge")),
            says: "error: with a bot wall",
            passes: with("/robots.txt", status(429)),
        },
        Case {
            rule: "crawler-refused",
            fires: for_gptbot(status(403)),
            says: "note: for GPTBot, robots.txt answers 403",
            passes: for_gptbot(text(&format!("# Built at noon\n{ROBOTS}"))),
        },
        Case {
            rule: "file-redirects",
            fires: with("/robots.txt", redirected(6, text(ROBOTS))),
            says: "error: takes 6 redirects",
            passes: with("/robots.txt", redirected(5, text(ROBOTS))),
        },
        Case {
            rule: "content-type",
            fires: robots_header("content-type", "text/markdown"),
            says: "warning: is served as text/markdown",
            passes: with("/llms.txt", text(LLMS).header("content-type", "text/markdown")),
        },
        Case {
            rule: "charset",
            fires: with("/llms.txt", accented().header("content-type", "text/plain")),
            says: "warning: without charset=utf-8",
            passes: with("/llms.txt", accented()),
        },
        Case {
            rule: "cache-lifetime",
            fires: robots_header("cache-control", "max-age=86401"),
            says: "warning: be cached for 25 hours",
            passes: robots_header("cache-control", "max-age=86400"),
        },
        Case {
            rule: "cache-stale",
            fires: robots_header("cache-control", "max-age=60"),
            says: "note: through an outage",
            passes: robots_header("cache-control", "max-age=60, stale-while-revalidate=60"),
        },
        Case {
            rule: "robots-too-large",
            fires: robots_plus(&format!("{padding}Disallow: /late\n")),
            says: "error: miss 1 line",
            passes: robots_plus(&padding),
        },
        Case {
            rule: "robots-syntax",
            fires: robots_plus("Disalow: /old\n"),
            says: "warning: `Disalow` is a misspelling",
            passes: robots_plus("DISALLOW: /old # Gone\n"),
        },
        Case {
            rule: "robots-group-merge",
            fires: robots("User-agent: *\nCrawl-delay: 4\n\nUser-agent: BadBot\nDisallow: /\n"),
            says: "warning: `*` shares one with `BadBot`",
            passes: robots(
                "User-agent: *\nCrawl-delay: 4\nDisallow:\nUser-agent: BadBot\nDisallow: /",
            ),
        },
        Case {
            rule: "robots-group-drops-default",
            fires: robots_plus("\nUser-agent: GPTBot\nDisallow: /old\n"),
            says: "warning: GPTBot (line 4) may fetch /drafts/",
            passes: robots_plus("\nUser-agent: GPTBot\nDisallow: /old\nAllow: /drafts/\n"),
        },
        Case {
            rule: "robots-rule-cancelled",
            fires: robots_plus("Allow: /drafts/\n"),
            says: "warning: `Disallow: /drafts/` never takes effect for `*`",
            passes: robots_plus("Allow: /drafts/open\n"),
        },
        Case {
            rule: "training-opt-out-syntax",
            fires: robots_plus("User-agent: __usage_ai_training\nDisallow: /\n"),
            says: "warning: is not the token of the training opt-out",
            passes: robots_plus("User-agent: __USAGE_AI-training\nDisallow: /\n"),
        },
        Case {
            rule: "training-opt-out-missing",
            fires: robots_plus("User-agent: GPTBot\nDisallow: /\n"),
            says: "note: blocks GPTBot by name",
            passes: robots_plus("User-agent: OAI-SearchBot\nDisallow: /\n"),
        },
        Case {
            rule: "training-opt-out-grounding",
            fires: robots_plus("User-agent: __usage_ai-training\nDisallow: /\n"),
            says: "note: ending grounding in Gemini",
            passes: robots_plus("User-agent: __usage_ai-training\nAllow: /\n"),
        },
        Case {
            rule: "robots-agent-token",
            fires: robots_plus("\nUser-agent: GTPBot\nDisallow: /\n"),
            says: "warning: no known crawler is called `GTPBot`",
            passes: robots_plus("\nUser-agent: gptbot\nDisallow: /\n"),
        },
        Case {
            rule: "robots-dialects-differ",
            fires: robots_plus("Disallow-Training: /news\n"),
            says: "warning: open by RFC 9309 but closed by Google's matcher",
            passes: robots_plus("Disallow: /news\n"),
        },
        Case {
            rule: "robots-reveals-path",
            fires: robots_plus("Disallow: /backup/db.sql\n"),
            says: "note: `/backup/db.sql` looks secret",
            passes: robots_plus("Disallow: /*.sql\nDisallow: /admin\n"),
        },
        Case {
            rule: "sitemap-broken",
            fires: sitemap(status(404)),
            says: "error: map.xml answers 404",
            passes: sitemap(text("<?xml version=\"1.0\"?><urlset></urlset>")),
        },
        Case {
            rule: "usage-syntax",
            fires: robots_plus("Content-Usage: tdm=n\n"),
            says: "warning: `tdm` is a retired label",
            passes: robots_plus("Content-Usage: train-ai=n\n"),
        },
        Case {
            rule: "usage-conflict",
            fires: signal("ai-train=yes"),
            says: "warning: disallows train-ai for https://acme.test/a.md",
            passes: signal("ai-train=no"),
        },
        Case {
            rule: "som-directive",
            fires: robots_plus("SOM-Endpoint: https://acme.test/som\n"),
            says: "warning: name no format",
            passes: robots_plus(SOM),
        },
        Case {
            rule: "som-endpoint",
            fires: robots_plus(SOM).with("/som", html("Acme")),
            says: "error: answers with HTML instead of markdown",
            passes: robots_plus(SOM).with("/som", text("# Acme\n")),
        },
        Case {
            rule: "llms-title",
            fires: with("/llms.txt", text(&LLMS.replace("# Acme", "#Acme"))),
            says: "error: without a space",
            passes: llms_plus("\n##More\n"),
        },
        Case {
            rule: "llms-structure",
            fires: llms_plus("\n## Docs\n\n- [Next](/a.md#next)\n"),
            says: "warning: section",
            passes: llms_plus("\n## Guides\n\n- [Next](/a.md#next)\n"),
        },
        Case {
            rule: "llms-too-long",
            fires: llms_plus("- [B](/a.md#b)\n- [C](/a.md#c)\n"),
            says: "warning: 3 links (the limit is 2)",
            passes: llms_plus("- [B](/a.md#b)\n\n## Optional\n\n- [C](/a.md#c)\n"),
        },
        Case {
            rule: "llms-access-rules",
            fires: llms_plus("\nDisallow: /drafts/\n"),
            says: "warning: no crawler reads access rules",
            passes: llms_plus("\nAllow: refunds within 30 days\n"),
        },
        Case {
            rule: "llms-duplicate-link",
            fires: llms_plus("- [Again](/a.md)\n"),
            says: "warning: already listed on line 7",
            passes: llms_plus("- [A part](/a.md#part)\n"),
        },
        Case {
            rule: "link-broken",
            fires: linking_to("/b.md", status(500)),
            says: "error: b.md answers 500",
            passes: linking_to("https://other.test/b.md", status(500)),
        },
        Case {
            rule: "link-soft-404",
            fires: linking_to("/guide", html("Page not found")),
            says: "error: answers 200, but says",
            passes: linking_to("/errors/404", html("Page not found")),
        },
        Case {
            rule: "link-redirects",
            fires: linking_to("/b.md", redirected(2, text("# B\n"))),
            says: "warning: takes 2 hops (301, 301)",
            passes: linking_to("/b.md", redirected(2, status(404))),
        },
        Case {
            rule: "link-disallowed",
            fires: linking_to("/drafts/b.md", text("# B\n")),
            says: "error: robots.txt closes https://acme.test/drafts/b.md",
            passes: linking_to("https://other.test/drafts/b.md", text("# B\n")),
        },
        Case {
            rule: "link-not-markdown",
            fires: linking_to("/b.md", html("B")),
            says: "warning: is HTML, though its name says otherwise",
            passes: linking_to("/b.txt", text("Plain text.\n")),
        },
        Case {
            rule: "link-unconfirmed",
            fires: linking_to("https://other.test/b.md", status(403)),
            says: "note: could not confirm https://other.test/b.md",
            passes: linking_to("https://other.test/b.md", status(404)),
        },
        Case {
            rule: "link-relations",
            fires: with("/", html("Acme")),
            says: "note: announces neither",
            passes: with(
                "/",
                html("Acme").header("link", "</a.md>; rel=alternate; type=text/markdown"),
            ),
        },
        Case {
            rule: "llms-coverage",
            fires: TestSite { unlisted: vec![at("/api/a/"), at("/api/b/"), at("/c")], ..healthy() },
            says: "note: 3 of the sitemap's 9 pages: 2 in /api/ such as /api/a/ and /c",
            passes: healthy(),
        },
        Case {
            rule: "link-needs-script",
            fires: linking_to("/b", page("<div id=root></div><script src=app.js></script>")),
            says: "warning: has no content until a script runs",
            passes: linking_to(
                "/b",
                page("<h1>Tea</h1><p>Boil water.<script src=app.js></script>"),
            ),
        },
        Case {
            rule: "twin-broken",
            fires: with("/a.md", text("# Start\n\n```sh\nmake\n\n## Next\n")),
            says: "warning: never closes the code fence of line 3",
            passes: with(
                "/a.md",
                text("# Start\n\nA List<String> has `</Tabs>`.\n\n> ````md\n> ```\n> ````\n"),
            ),
        },
        Case {
            rule: "twin-parity",
            fires: with(
                "/a",
                page("<main><h1>Start</h1><p>Install it.<h2>Install</h2><pre>make all</pre>"),
            ),
            says: r#"warning: lacks 1 of 1 heading ("Install") and 1 of 1 code block ("make all")"#,
            passes: with(
                "/a",
                page(
                    "<main><h1>Begin</h1><h2>1.1 Start</h2><p><b>Install</b> it.</main><footer><h2>Legal",
                ),
            ),
        },
        Case {
            rule: "markdown-negotiation",
            fires: TestSite {
                home_as_markdown: Some(text("# Acme").header("vary", "Accept-Encoding")),
                ..healthy()
            },
            says: "warning: without `Vary: Accept`",
            passes: TestSite {
                home_as_markdown: Some(text("# Acme").header("vary", "Origin, accept")),
                ..healthy()
            },
        },
        Case {
            rule: "agent-card",
            fires: linking_to("/agent-card.json", text(&CARD.replace("skills", "tools"))),
            says: "error: `skills` is missing",
            passes: linking_to("/agent-card.json", text(CARD)),
        },
    ]
}

#[test]
fn every_rule_has_a_case() {
    let cases = cases();
    for rule in RULES {
        assert!(cases.iter().any(|case| case.rule == rule.name), "{} has no case", rule.name);
    }
}

#[test]
fn no_rule_fires_on_a_healthy_site() {
    let findings = healthy().findings(&Registry::builtin());
    assert!(findings.is_empty(), "{findings:#?}");
}

#[test]
fn each_rule_fires_on_its_fault_and_not_on_a_near_miss() {
    let (registry, mut failures) = (Registry::builtin(), Vec::new());
    for Case { rule, fires, says, passes } in cases() {
        let [fired, passed] = [fires, passes].map(|site| {
            let of_rule = site.findings(&registry).into_iter().filter(|it| it.rule == rule);
            Vec::from_iter(of_rule.map(|it| format!("{}: {}", it.severity, it.message)))
        });
        let (severity, words) = says.split_once(": ").unwrap();
        if !matches!(&fired[..], [one] if one.starts_with(severity) && one.contains(words)) {
            failures.push(format!("{rule} should say {says:?}, but says {fired:?}"));
        }
        if !passed.is_empty() {
            failures.push(format!("{rule} should say nothing, but says {passed:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
