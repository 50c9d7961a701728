//! What content alone settles.

use gatepost_evidence::FileKind::{Llms, Robots};
use gatepost_evidence::{State, classify};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const INDEX: &str = "# Acme\n\n> Tools.\n\n## Docs\n- [Start](/start.md)\n";
const COMMENTS: &str = "# Acme makes tools for people who brew tea at home.\n\
    # Models may quote our guides, if they name Acme and link to the page that they quote.\n";

#[test]
fn many_pages_in_one_file_are_an_llms_txt_and_one_page_is_not() {
    let part = |heading: &str, nth| {
        format!(
            "{heading} Part {nth}\n\n![A kettle](/{nth}.png)\n\n{}\n\n",
            "Some words. ".repeat(200)
        )
    };
    let parts = |heading| String::from_iter((0..6).map(|nth| part(heading, nth)));
    for (body, reason) in [
        (parts("#"), "ok"),
        (parts("---\ntitle: Tea\n---\n##"), "ok"),
        (format!("# Acme\n{}", parts("##")), "converted"),
        (format!("[Skip to content](#main)\n{}", parts("#")), "converted"),
    ] {
        assert_eq!(classify(Llms, body.as_bytes()).reason.name(), reason, "{}", &body[..60]);
    }
}

#[test]
fn each_body_gets_its_reason_at_either_path() {
    // The body, then the reason at /llms.txt and at /robots.txt.
    let table = [
        (INDEX, "ok", "other-file"),
        ("# Acme", "ok", "comments-only"),
        ("# 404 Media\n\n> News.", "ok", "other-file"),
        ("[French](/fr.txt)\n\n# Acme\n> Tools.", "ok", "other-file"),
        ("---\ntitle: Acme\n---\n# Acme\n\n## Docs\n- [a](/a)", "ok", "other-file"),
        ("<!-- generated -->\n# Acme\n\n## Docs\n- [a](/a)", "ok", "other-file"),
        ("# Acme\n\n## Docs\n- [The <html> tag](/a): just a moment, captcha", "ok", "other-file"),
        (
            "# Acme\n## Docs\n- [a](/a)\n- [b](/b)\n- [c](/c)\n\nUser-agent: *\nDisallow: /x",
            "ok",
            "other-file",
        ),
        ("# Rules\nUser-agent: *\nDisallow: /x", "other-file", "ok"),
        ("# llms.txt\nUser-agent: *\nAllow: /", "other-file", "ok"),
        (&format!("# LLMs.txt for Acme\n{COMMENTS}User-agent: *\nAllow: /"), "ok", "ok"),
        (&format!("# llms.txt: Acme\n{COMMENTS}"), "ok", "comments-only"),
        (
            &format!("# robots.txt\n# And llms.txt\n{COMMENTS}User-agent: *\nAllow: /"),
            "other-file",
            "ok",
        ),
        (
            &format!("# https://a.test/llms.txt\n{COMMENTS}User-agent: *\nAllow: /"),
            "other-file",
            "ok",
        ),
        (&format!("# See llms.txt\n{COMMENTS}User-agent: *\nAllow: /"), "other-file", "ok"),
        ("Sitemap: https://a.test/s.xml", "other-file", "ok"),
        ("<br /><b>Warning</b>: x\nUser-agent: *\nDisallow: /x", "other-file", "ok"),
        ("# robots.txt for a.test\n#\n", "comments-only", "comments-only"),
        ("# no restrictions", "comments-only", "comments-only"),
        ("", "empty", "empty"),
        ("\u{feff} \r\n", "empty", "empty"),
        ("\u{feff}<!-- x -->\n<html><script>a[0](b)</script>\n# x\n", "html", "html"),
        ("Notice: x\n<!DOCTYPE html><title>Acme</title>", "html", "html"),
        ("<html><body><pre>\nUser-agent: *\nDisallow: /\n</pre>", "html", "html"),
        ("{\"error\": 1}", "json", "json"),
        ("<?xml version=\"1.0\"?><Error><Code>X</Code></Error>", "xml", "xml"),
        ("%PDF-1.7", "binary", "binary"),
        ("Page Not Found\0\0\0\0\0\0\0", "soft-not-found", "soft-not-found"),
        (
            "# Page Not Found\n\n## Suggested Pages\n- [a](/a.md)",
            "soft-not-found",
            "soft-not-found",
        ),
        ("# 404 - Seite nicht gefunden\n\nZurück.", "soft-not-found", "soft-not-found"),
        (
            "---\ntitle: Home\n---\n\n[Skip to content](#main)\n\n# Welcome",
            "converted",
            "converted",
        ),
        (
            "---\ndescription: How to plan.\n---\n\n# Plan\n\nFirst, think.",
            "converted",
            "converted",
        ),
        ("ok", "other-text", "other-text"),
    ];
    for (body, as_llms, as_robots) in table {
        let reasons = [Llms, Robots].map(|kind| classify(kind, body.as_bytes()).reason.name());
        assert_eq!(reasons, [as_llms, as_robots], "{body}");
    }
}

#[test]
fn no_encoding_and_no_cut_makes_a_file_binary() {
    let text = format!("{INDEX}- [日本語](/ja.md): {}", "語".repeat(40));
    let utf16: Vec<u8> =
        format!("\u{feff}{text}\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(classify(Llms, &utf16).is_present());
    assert!(classify(Llms, b"# Caf\xE9\n\n> D\xE9j\xE0 vu.").is_present());
    for cut in INDEX.len()..text.len() {
        assert!(classify(Llms, &text.as_bytes()[..cut]).is_present());
    }
}

#[test]
fn a_challenge_is_a_thin_page_and_a_vendors_script_is_not_enough() {
    let vendor = |body: &str| {
        let verdict = classify(Robots, body.as_bytes());
        verdict.kind.filter(|_| verdict.state == State::Blocked)
    };
    assert_eq!(vendor("<html><title>Just a moment...</title>"), Some("cloudflare"));
    assert_eq!(vendor("<html><h1>Please verify you are human</h1>"), Some("other-wall"));
    assert_eq!(
        vendor("<script>document.cookie='a=b';location.reload()</script>"),
        Some("cookie-script")
    );
    assert_eq!(vendor("<html><h1>Gone</h1><script src=/_Incapsula_Resource?a></script>"), None);
    assert_eq!(
        vendor(&format!("<html><p>{}captcha-delivery.com", "How walls work. ".repeat(200))),
        None
    );
}

#[test]
fn a_generator_is_named_by_its_mark() {
    let kind = |body: String| classify(Llms, body.as_bytes()).kind;
    assert_eq!(kind(format!("Generated by Yoast SEO v25\n\n{INDEX}")), Some("yoast"));
    assert_eq!(kind(INDEX.to_owned()), None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_saved_body_is_present_absent_or_a_challenge(pieces in prop::collection::vec(prop_oneof![
        prop::collection::vec(any::<u8>(), 0..5),
        "# |\n|---\n|<html>|<title>|- \\[İ\\]\\(/\\)|User-agent: \\*|\0\0\0|404".prop_map(String::into_bytes),
    ], 0..20)) {
        for kind in [Llms, Robots] {
            prop_assert!(matches!(classify(kind, &pieces.concat()).state, State::Present | State::Absent | State::Blocked));
        }
    }
}
