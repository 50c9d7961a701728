//! Bot walls. A vendor's presence is not a block, so body marks count only on a page that has
//! next to no content of its own.

use crate::{Content, Format};

struct Wall {
    kind: &'static str,
    /// A header that only the wall's own answers carry.
    header: Option<&'static str>,
    /// Alternatives, each a list of lower-case texts that must all be in the page's source.
    marks: &'static [&'static [&'static str]],
}

const WALLS: &[Wall] = &[
    Wall {
        kind: "cloudflare",
        header: Some("cf-mitigated"),
        marks: &[
            &["_cf_chl_opt"],
            &["<title>just a moment..."],
            &["<title>just a moment…"],
            &["<title>attention required", "cloudflare"],
        ],
    },
    Wall { kind: "aws-waf", header: Some("x-amzn-waf-action"), marks: &[&["gokuprops"]] },
    Wall {
        kind: "akamai",
        header: None,
        marks: &[&["access denied", "reference&#32;&#35;"], &["access denied", "edgesuite"]],
    },
    Wall { kind: "datadome", header: Some("x-dd-b"), marks: &[&["captcha-delivery.com"]] },
    Wall {
        kind: "imperva",
        header: None,
        marks: &[&["incapsula incident id"], &["src=\"/_incapsula_resource", "content=\"noindex"]],
    },
    Wall {
        kind: "sucuri",
        header: Some("x-sucuri-block"),
        marks: &[&["sucuri_cloudproxy_js"], &["sucuri website firewall"]],
    },
    Wall { kind: "f5", header: None, marks: &[&["the requested url was rejected"]] },
    Wall { kind: "anubis", header: None, marks: &[&["anubis_challenge"], &["/.within.website/"]] },
    Wall { kind: "siteground", header: Some("sg-captcha"), marks: &[&["/.well-known/sgcaptcha/"]] },
    Wall {
        kind: "vercel",
        header: Some("x-vercel-mitigated"),
        marks: &[&["vercel security checkpoint"]],
    },
    Wall {
        kind: "perimeterx",
        header: None,
        marks: &[&["px-captcha"], &["access to this page has been denied"]],
    },
    Wall { kind: "aes-cookie", header: None, marks: &[&["slowaes.decrypt"]] },
    Wall {
        kind: "distil",
        header: None,
        marks: &[&["distilidentificationblock"], &["distil_r_captcha"]],
    },
    Wall { kind: "shieldsquare", header: None, marks: &[&["shieldsquare captcha"]] },
];

/// What walls of any make say, in their title or text.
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

/// Below this much text, a page shows nothing but its challenge.
const TEXTLESS_BYTES: usize = 40;

pub(crate) fn recognise(content: &Content<'_>) -> Option<&'static str> {
    if let Some(wall) = WALLS
        .iter()
        .find(|wall| wall.header.is_some_and(|name| content.headers.get(name).is_some()))
    {
        return Some(wall.kind);
    }
    let says = |text: &str| PHRASES.iter().any(|phrase| text.contains(phrase));
    match content.format {
        Format::Html if content.is_thin() => {}
        Format::Text if content.text.len() < 300 && !content.text.contains('#') => {
            return says(&content.text.to_lowercase()).then_some("other-wall");
        }
        _ => return None,
    }
    let (source, outline) = (content.text.to_ascii_lowercase(), content.outline());
    let has_all = |marks: &[&str]| marks.iter().all(|mark| source.contains(mark));
    if let Some(wall) = WALLS.iter().find(|wall| wall.marks.iter().any(|marks| has_all(marks))) {
        return Some(wall.kind);
    }
    let title = outline.title.to_lowercase();
    let is_textless = outline.text.len() < TEXTLESS_BYTES;
    let is_bare_script = is_textless && !source.contains("<div") && !source.contains("<meta");
    let has_captcha =
        ["g-recaptcha", "h-captcha", "cf-turnstile"].iter().any(|widget| source.contains(widget));
    if is_bare_script && has_all(&["document.cookie", "location"]) {
        Some("cookie-script")
    } else {
        let is_wall = says(&title)
            || (outline.text.len() < 800 && says(&outline.text))
            || (has_captcha && (is_textless || title.contains("captcha")));
        is_wall.then_some("other-wall")
    }
}
