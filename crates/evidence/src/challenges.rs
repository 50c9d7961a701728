//! Recognises the challenge and block pages of bot protection. Ordinary pages load the same vendors'
//! scripts, so a signature in the body counts only on a page with almost no content.

use crate::{BodyFormat, Content};

/// Each vendor with a header that only its challenges carry.
const HEADERS: [(&str, &str); 6] = [
    ("cloudflare", "cf-mitigated"),
    ("aws-waf", "x-amzn-waf-action"),
    ("datadome", "x-dd-b"),
    ("sucuri", "x-sucuri-block"),
    ("siteground", "sg-captcha"),
    ("vercel", "x-vercel-mitigated"),
];

/// Each vendor with lower-case strings that must all be in the page's source. The first match wins.
const SIGNATURES: &[(&str, &[&str])] = &[
    ("cloudflare", &["_cf_chl_opt"]),
    ("cloudflare", &["<title>just a moment..."]),
    ("cloudflare", &["<title>just a moment…"]),
    ("cloudflare", &["<title>attention required", "cloudflare"]),
    ("aws-waf", &["gokuprops"]),
    ("akamai", &["access denied", "reference&#32;&#35;"]),
    ("akamai", &["access denied", "edgesuite"]),
    ("datadome", &["captcha-delivery.com"]),
    ("imperva", &["incapsula incident id"]),
    ("imperva", &["src=\"/_incapsula_resource", "content=\"noindex"]),
    ("sucuri", &["sucuri_cloudproxy_js"]),
    ("sucuri", &["sucuri website firewall"]),
    ("f5", &["the requested url was rejected"]),
    ("anubis", &["anubis_challenge"]),
    ("anubis", &["/.within.website/"]),
    ("siteground", &["/.well-known/sgcaptcha/"]),
    ("vercel", &["vercel security checkpoint"]),
    ("perimeterx", &["px-captcha"]),
    ("perimeterx", &["access to this page has been denied"]),
    ("aes-cookie", &["slowaes.decrypt"]),
    ("distil", &["distilidentificationblock"]),
    ("distil", &["distil_r_captcha"]),
    ("shieldsquare", &["shieldsquare captcha"]),
];

/// Phrases in the title or text of a challenge from any vendor.
const PHRASES: [&str; 15] = [
    "checking your browser",
    "verify you are human",
    "verify you are a human",
    "verify that you are human",
    "are you a robot",
    "you are not a robot",
    "you're not a bot",
    "robot check",
    "bot verification",
    "request has been blocked",
    "request was blocked",
    "blocked your request",
    "you have been blocked",
    "unusual traffic",
    "automated requests",
];

/// A page with less visible text than this counts as having none.
const TEXTLESS_BYTES: usize = 40;

impl Content<'_> {
    /// If this is a bot challenge, returns its vendor, or `other-wall` if the vendor is unknown.
    pub fn challenge_vendor(&self) -> Option<&'static str> {
        let by_header = HEADERS.iter().find(|(_, header)| self.headers.get(header).is_some());
        by_header.map(|(vendor, _)| *vendor).or_else(|| vendor_by_body(self))
    }
}

fn vendor_by_body(content: &Content<'_>) -> Option<&'static str> {
    let says = |text: &str| PHRASES.iter().any(|phrase| text.contains(phrase));
    match content.format {
        BodyFormat::Html if content.is_thin() => {}
        BodyFormat::Text if content.text.len() < 300 && !content.text.contains('#') => {
            return says(&content.text.to_lowercase()).then_some("other-wall");
        }
        _ => return None,
    }
    let (source, outline) = (content.text.to_ascii_lowercase(), content.outline());
    let has_all = |marks: &[&str]| marks.iter().all(|mark| source.contains(mark));
    if let Some((vendor, _)) = SIGNATURES.iter().find(|(_, marks)| has_all(marks)) {
        return Some(vendor);
    }
    let title = outline.title.to_lowercase();
    let is_textless = outline.text.len() < TEXTLESS_BYTES;
    let is_bare_script = is_textless && !source.contains("<div") && !source.contains("<meta");
    let has_captcha =
        ["g-recaptcha", "h-captcha", "cf-turnstile"].iter().any(|widget| source.contains(widget));
    if is_bare_script && has_all(&["document.cookie", "location"]) {
        Some("cookie-script")
    } else {
        let is_challenge = says(&title)
            || (outline.text.len() < 800 && says(&outline.text))
            || (has_captcha && (is_textless || title.contains("captcha")));
        is_challenge.then_some("other-wall")
    }
}
