//! The names and the text of twins, and `--inject`.

use super::*;

#[test]
fn a_twin_starts_with_its_title_and_a_pointer_that_a_key_turns_off() {
    let site = folder(&[
        (
            "a.html",
            "<title>SELECT</title><main><p>New in 2.0<h2>SELECT</h2><p>Reads rows.<h2>Notes</h2><p>None.</main>",
        ),
        ("b.html", "<title>Tea</title><p>Boil water."),
    ]);
    generate(site.path(), &[]).succeeded();
    assert_eq!(
        read(site.path(), "b.html.md"),
        "# Tea\n\n> Index of all pages: <https://a.test/llms.txt>\n\nBoil water.\n"
    );
    set_policy(site.path(), "twin-pointer = false");
    generate(site.path(), &[]).succeeded();
    assert_eq!(
        read(site.path(), "a.html.md"),
        "# SELECT\n\nNew in 2.0\n\nReads rows.\n\n## Notes\n\nNone.\n"
    );
}

#[test]
fn twins_are_named_by_the_policy_or_by_the_page_and_never_share_a_name() {
    let site = folder(&[
        ("a.html", &html("A", "")),
        ("a/index.html", &html("In A", "<link rel=canonical href=/a>")),
        ("b/index.html", &html("B", "<link rel=alternate type=text/markdown href=/b.md>")),
    ]);
    set_policy(site.path(), "twin-names = 'page.md'");
    let changes = generate(site.path(), &[]).json()["changes"].clone();
    let twins = changes.as_object().unwrap().keys().filter(|name| name.ends_with(".md"));
    assert_eq!(Vec::from_iter(twins), ["a.html.md", "a.md", "b.md"]);
}

#[test]
fn selectors_choose_the_content_without_an_endpoint() {
    let page = "<title>A</title><main><p>Chosen by default.</main><footer class=doc><h1>A</h1><p>Wanted.<p class=vote>Helpful?</footer>";
    let site = folder(&[("a.html", page), ("b.html", &html("B", ""))]);
    set_policy(
        site.path(),
        "content-selector = '.doc'\nexclude-selectors = ['.vote']\ntwin-pointer = false",
    );
    let report = generate(site.path(), &[]).json();
    assert_eq!(read(site.path(), "a.html.md"), "# A\n\nWanted.\n");
    assert!(report["notes"][0].as_str().unwrap().ends_with("on 1 page: b.html"), "{report}");
    run_in(site.path(), &["check", ".", "--base-url=a.test", "--deny=warnings"], b"").succeeded();
}

#[test]
fn inject_adds_to_each_shape_of_page_and_changes_no_other_byte() {
    let links = r#"<!--gatepost--><link rel="alternate" type="text/markdown" href="/a.html.md"><link rel="describedby" href="/llms.txt"><!--/gatepost-->"#;
    // `1` marks the place of the links, and `2` that of the pointer.
    for marked in [
        &b"<HTML>\r\n<HEAD><title>A</title>\r\n1</HEAD>\r\n<BODY class='a>b'>2<p>Caf\xE9 au lait.</BODY>"[..],
        b"\xEF\xBB\xBF<!doctype html><script>'</head><body>'</script><!-- <body> --><noscript><img></noscript>1<body>2<p>Tea.",
        b"<title><body></title>12<main>Tea.</main>",
    ] {
        let (site, original) = (folder(&[]), Vec::from_iter(marked.iter().copied().filter(|it| !b"12".contains(it))));
        let page = site.path().join("a.html");
        std::fs::write(&page, &original).unwrap();
        generate(site.path(), &[]).succeeded();
        assert_eq!(generate(site.path(), &["--inject", "--check"]).code, 1);
        let report = generate(site.path(), &["--inject"]).json();
        assert_eq!((&report["injected"], &report["changes"]), (&json!(["a.html"]), &json!({})));
        generate(site.path(), &["--inject", "--check"]).succeeded();

        let as_latin1 = |bytes: &[u8]| String::from_iter(bytes.iter().map(|&byte| char::from(byte)));
        let written = as_latin1(&std::fs::read(&page).unwrap()).replace(links, "1");
        let (before, rest) = written.split_once("<!--gatepost--><div ").unwrap();
        let (pointer, after) = rest.split_once("<!--/gatepost-->").unwrap();
        assert!(pointer.contains(r#"<a href="/llms.txt""#));
        assert_eq!(format!("{before}2{after}"), as_latin1(marked));

        set_policy(site.path(), "exclude = ['/a']");
        generate(site.path(), &["--inject"]).succeeded();
        assert_eq!(std::fs::read(&page).unwrap(), original);
    }
}
