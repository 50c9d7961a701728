//! What sites answer for the two files, each with the right verdict.

use std::io::Write;

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};

use super::hosts::GUARDED;
use super::texts::{html, llms, robots};
use crate::Reply;

pub(super) struct Ask<'a> {
    pub host: &'a str,
    pub path: &'a str,
    pub accept: &'a str,
    pub cookie: &'a str,
}

pub(super) struct RobotsCase {
    pub name: &'static str,
    /// In ten thousandths of the sites that can be reached.
    pub weight: u32,
    pub verdict: &'static str,
    /// If it keeps a client from llms.txt.
    pub llms_verdict: Option<&'static str>,
    pub answer: fn(&Ask<'_>) -> Reply,
}

pub(super) struct LlmsCase {
    pub name: &'static str,
    pub weight: u32,
    pub verdict: &'static str,
    /// Whether its bytes are written by hand, in HTTP/1.1.
    pub is_raw: bool,
    /// For /llms.txt.
    pub answer: fn(&Ask<'_>) -> Reply,
    /// For any other path but /robots.txt.
    pub elsewhere: fn(&Ask<'_>) -> Reply,
}

const fn robots_case(
    name: &'static str,
    weight: u32,
    verdict: &'static str,
    answer: fn(&Ask<'_>) -> Reply,
) -> RobotsCase {
    RobotsCase { name, weight, verdict, llms_verdict: None, answer }
}

impl RobotsCase {
    const fn skipping(self, llms_verdict: &'static str) -> Self {
        Self { llms_verdict: Some(llms_verdict), ..self }
    }
}

const fn case(
    name: &'static str,
    weight: u32,
    verdict: &'static str,
    answer: fn(&Ask<'_>) -> Reply,
) -> LlmsCase {
    LlmsCase { name, weight, verdict, is_raw: false, answer, elsewhere: not_found }
}

impl LlmsCase {
    const fn elsewhere(self, elsewhere: fn(&Ask<'_>) -> Reply) -> Self {
        Self { elsewhere, ..self }
    }

    const fn everywhere(self) -> Self {
        Self { elsewhere: self.answer, ..self }
    }

    const fn raw(self) -> Self {
        Self { is_raw: true, ..self }
    }
}

const PRESENT: &str = "present ok";

#[rustfmt::skip]
pub(super) static ROBOTS_CASES: [RobotsCase; 11] = [
    robots_case("rules", 6000, PRESENT, |ask| Reply::text(robots(ask.host))),
    robots_case("rules in gzip", 500, PRESENT, |ask| gzipped(robots(ask.host).as_bytes())),
    robots_case("preferences and SOM", 200, PRESENT, with_preferences),
    robots_case("no robots.txt", 1900, "absent not-found", not_found),
    robots_case("a page for robots.txt", 600, "absent html", home_page),
    robots_case("comments only", 100, "absent comments-only", |_| Reply::text("# Nothing to hide\n")),
    robots_case("prose", 20, "absent other-text", |_| Reply::text("Welcome to our server.\n")),
    robots_case("forbidden robots.txt", 550, "blocked forbidden", |_| Reply::empty(403)),
    robots_case("all disallowed", 70, PRESENT, |_| Reply::text("User-agent: *\nDisallow: /\n")).skipping("skipped disallowed"),
    robots_case("we are disallowed", 10, PRESENT, |_| Reply::text("User-agent: gatepost\nDisallow: /llms\n")).skipping("skipped disallowed"),
    robots_case("robots.txt fails", 50, "error server-error", |_| Reply::empty(503)).skipping("skipped robots-unreachable"),
];

#[rustfmt::skip]
pub(super) static LLMS_CASES: [LlmsCase; 51] = [
    case("404", 6080, "absent not-found", not_found),
    case("410", 30, "absent not-found", |_| Reply::empty(410)),
    case("home page for any path", 1100, "absent html", home_page).everywhere(),
    case("HTML behind a comment", 40, "absent html", |ask| Reply::text(format!("<!-- [x](y) -->\n{}", html(ask.host, "Home", 5)))),
    case("HTML behind a BOM", 20, "absent html", |ask| Reply::text(format!("\u{FEFF}{}", html(ask.host, "Home", 5)))),
    case("parked", 40, "absent html parked", |ask| Reply::html(ask.host, "This domain is for sale <script>a[0](b)</script>")).everywhere(),
    case("empty", 80, "absent empty", |_| Reply::text("")),
    case("binary", 20, "absent binary", |_| Reply::text(*b"GIF89a\x01\0\x01\0\0\0\0;")),
    case("JSON", 20, "absent json", |_| Reply::text(r#"{"error": "no route"}"#)),
    case("robots.txt at the wrong path", 30, "absent other-file", |ask| Reply::text(robots(ask.host))),
    case("converts if asked to", 60, "absent html", converting).everywhere(),
    case("converts unasked", 10, "absent converted", |_| Reply::markdown("---\ntitle: Home\n---\n\nWelcome to our shop.\n")),
    case("a not-found title", 10, "absent soft-not-found", |_| Reply::markdown("# Page Not Found\n\n## Try\n\n- [Home](/)\n")),
    case("catch-all", 20, "absent catch-all", |ask| Reply::text(llms(ask.host))).everywhere(),
    case("catch-all with an echo", 10, "absent catch-all", |ask| Reply::text(format!("{}\nFor {}\n", llms(ask.host), ask.path))).everywhere(),
    case("redirect to a page", 10, "absent redirected", |_| Reply::redirect(302, "/welcome")).elsewhere(redirected_file),
    case("endless page", 1, "absent html", |ask| gzipped((html(ask.host, "Home", 1) + &" ".repeat(9 << 20)).as_bytes())),

    case("file", 560, PRESENT, |ask| Reply::text(llms(ask.host))),
    case("file as text/html", 10, PRESENT, |ask| Reply::typed("text/html", llms(ask.host))),
    case("file beside a soft 404", 50, PRESENT, |ask| Reply::text(llms(ask.host))).elsewhere(home_page),
    case("Shopify", 370, "present ok shopify", |ask| Reply::text(format!("# Agent Instructions — {}\n\nSee /.well-known/ucp first.\n", ask.host))),
    case("Yoast", 80, "present ok yoast", |ask| Reply::text(format!("\u{FEFF}Generated by Yoast SEO v26.1\n\n{}", llms(ask.host)))),
    case("parked at GoDaddy", 40, "present ok godaddy-parked", |ask| Reply::text(format!("# {}\n\n> It is listed for sale on GoDaddy.\n", ask.host))),
    case("a character at every cut", 20, PRESENT, |ask| Reply::text(format!("{}\n{}\n", llms(ask.host), "茶".repeat(6000)))),
    case("UTF-16", 5, PRESENT, |ask| Reply::text(utf16(&llms(ask.host)))),
    case("Windows-1252", 5, PRESENT, |ask| Reply::typed("text/plain", [b"# Caf\xE9 cr\xE8me", llms(ask.host).trim_start_matches('#').as_bytes()].concat())),
    case("no title", 20, PRESENT, |ask| Reply::text(llms(ask.host).replacen("# ", "", 1))),
    case("large", 1, PRESENT, |ask| gzipped(llms(ask.host).repeat(300).as_bytes())),
    case("moved", 10, PRESENT, |_| Reply::redirect(301, "/docs/llms.txt")).elsewhere(redirected_file),
    case("needs its cookie", 2, PRESENT, behind_cookie),
    case("raw deflate", 2, PRESENT, deflated),
    case("103 first", 2, PRESENT, |ask| by_hand("HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\n", ask)).raw(),
    case("odd headers", 2, PRESENT, |ask| by_hand("HTTP/1.1 200 OK\r\nA b: c\r\nX : y\r\n z\r\nSet-Cookie: a=\x01\r\n", ask)).raw(),
    case("no close_notify", 2, PRESENT, |ask| Reply::raw(format!("HTTP/1.1 200 OK\r\n\r\n{}", llms(ask.host)))).raw(),
    case("Latin-1 Location", 2, PRESENT, |_| Reply::raw(*b"HTTP/1.1 302 Go\r\nLocation: /d\xE9/llms.txt\r\n\r\n")).elsewhere(redirected_file).raw(),

    case("403", 640, "blocked forbidden", |ask| Reply::typed("text/html", html(ask.host, "Forbidden", 0)).status(403)),
    case("401", 20, "blocked unauthorized", |_| Reply::empty(401)),
    case("451", 5, "blocked legal", |_| Reply::empty(451)),
    case("wall at 403", 260, "blocked challenge cloudflare", |_| Reply::html("Just a moment...", "").status(403)),
    case("wall at 200", 30, "blocked challenge f5", |_| Reply::html("Rejected", "The requested URL was rejected.")),
    case("wall at 202", 20, "blocked challenge aws-waf", |_| Reply::empty(202).header("x-amzn-waf-action", "challenge")),
    case("wall at 404", 5, "blocked challenge sucuri", |_| Reply::html("Blocked", "Sucuri Website Firewall").status(404)),

    case("500", 120, "error server-error", |_| Reply::empty(500)),
    case("400", 30, "error status", |_| Reply::empty(400)),
    case("redirect to no name", 15, "error dns-nxdomain", |_| Reply::redirect(301, "https://gone.test/llms.txt")),
    case("redirect inward", 5, "error guard", |_| Reply::redirect(301, &format!("http://{GUARDED}/llms.txt"))),
    case("redirect loop", 10, "error redirect-loop", |_| Reply::redirect(302, "/llms.txt")),
    case("cut short", 5, "error truncated", |_| Reply::raw("HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n# Acme\n")).raw(),

    case("consent wall", 10, "blocked consent", |_| Reply::redirect(302, "/gate?next=/llms.txt")).elsewhere(|_| Reply::html("Before you continue", "We use cookies.")),
    case("sign-in wall", 10, "blocked sign-in", |_| Reply::redirect(302, "/users/sign_in")).elsewhere(home_page),
    case("redirect to the home page", 50, "absent redirected", |_| Reply::redirect(301, "/")).elsewhere(home_page),
];

pub(super) fn not_found(ask: &Ask<'_>) -> Reply {
    Reply::typed("text/html", html(ask.host, "Not Found", 3)).status(404)
}

fn home_page(ask: &Ask<'_>) -> Reply {
    Reply::typed("text/html", html(ask.host, "Home", 150))
}

fn with_preferences(ask: &Ask<'_>) -> Reply {
    let som = format!("SOM-Endpoint: https://{}/som\nSOM-Format: SOM/1.0\n", ask.host);
    Reply::text(format!("User-agent: *\nContent-Signal: ai-train=no, search=yes\nAllow: /\n{som}"))
}

fn converting(ask: &Ask<'_>) -> Reply {
    if ask.accept.contains("text/markdown") {
        Reply::markdown(llms(ask.host))
    } else {
        home_page(ask)
    }
}

/// The text of an llms.txt, wherever a case's redirect leads.
fn redirected_file(ask: &Ask<'_>) -> Reply {
    let is_target = ask.path == "/welcome" || ask.path.ends_with("/llms.txt");
    if is_target { Reply::text(llms(ask.host)) } else { not_found(ask) }
}

fn behind_cookie(ask: &Ask<'_>) -> Reply {
    match ask.cookie {
        "seen=1" => Reply::text(llms(ask.host)),
        _ => Reply::redirect(302, "/llms.txt").header("set-cookie", "seen=1; Path=/"),
    }
}

fn by_hand(head: &str, ask: &Ask<'_>) -> Reply {
    let body = llms(ask.host);
    Reply::raw(format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()))
}

fn utf16(text: &str) -> Vec<u8> {
    [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

fn gzipped(bytes: &[u8]) -> Reply {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    Reply::text(encoder.finish().unwrap()).header("content-encoding", "gzip")
}

fn deflated(ask: &Ask<'_>) -> Reply {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(llms(ask.host).as_bytes()).unwrap();
    Reply::text(encoder.finish().unwrap()).header("content-encoding", "deflate")
}
