//! `gatepost init`, and the policy that it writes.

use crate::harness::*;

/// The robots.txt that follows from what `init` writes, and what `init` said.
fn robots_after(flags: &[&str], existing: &str) -> (String, String) {
    let folder = folder(&[("dist/index.html", "<h1>Home</h1>"), ("old.txt", existing)]);
    let said = run_in(folder.path(), &[&["init"], flags].concat(), b"").succeeded().stderr;
    run_in(folder.path(), &["init"], b"").assert_refused("--force");
    run_in(folder.path(), &["generate", "dist", "--base-url=a.test"], b"").succeeded();
    (std::fs::read_to_string(folder.path().join("dist/robots.txt")).unwrap(), said)
}

#[test]
fn the_default_states_nothing_and_a_preset_reaches_control_tokens() {
    assert_eq!(robots_after(&[], "").0, "User-agent: *\nAllow: /\n");
    let (robots, _) = robots_after(&["--preset=no-training"], "");
    let (allowed, blocked) = robots.split_once("\n\nUser-agent: GPTBot").unwrap();
    assert!(
        !blocked.contains("Allow")
            && blocked.contains("Google-Extended")
            && allowed.contains("OAI-SearchBot"),
        "{robots}"
    );
    assert!(allowed.contains("Content-Usage: train-ai=n, ai-use=y, search=y\nContent-Signal: ai-train=no, ai-input=yes, search=yes"));
}

#[test]
fn an_existing_file_keeps_its_meaning_or_the_loss_is_named() {
    let existing = "User-agent: *\nAllow: /a/b\nDisallow: /a\nContent-Usage: train-ai=n\nContent-Signal: ai-train=no\n\n\
        User-agent: CCBot\nUser-agent: Odd.Bot\nDisallow: /\n\nUser-agent: __usage_ai-training\nDisallow: /\n\n\
        Sitemap: https://a.test/s.xml\n";
    let (robots, said) = robots_after(&["--from=old.txt"], &existing.replace('\n', "\r\n"));
    assert!(robots == existing && !said.contains("warning"), "{robots}{said}");
    let (_, said) =
        robots_after(&["--from=old.txt"], "User-agent: GPTBot\nDisallow: /x\nCrawl-delay: 1");
    assert!(said.contains("differs for GPTBot") && said.contains("Crawl-delay"), "{said}");
}

#[test]
fn a_mistake_is_shown_at_its_line_and_no_value_adds_a_directive() {
    for (line, cause) in [
        ("training = 'maybe'", r#"expected "allow" or "block""#),
        ("trainig = 'block'", "unknown field `trainig`"),
        (r#"closed = ["/a\nAllow: /"]"#, "is no path"),
        (r#"sitemaps = ["/s\rDisallow: /"]"#, "is no address"),
        (r#"exceptions."A\nAllow: /" = "block""#, "is not a product token"),
        ("som = { endpoint = '/som', format = 'xml' }", "accessibility-tree"),
    ] {
        let folder =
            folder(&[("index.html", "Home"), ("gatepost.toml", &format!("[policy]\n\n{line}"))]);
        let run = run_in(folder.path(), &["generate", ".", "--base-url=a.test"], b"");
        run.assert_refused(cause);
        run.assert_refused("line 3");
    }
}
