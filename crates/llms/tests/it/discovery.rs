//! Scope, twins and link relations.

use gatepost_llms::{LlmsTxt, Relations, Url, covering, pages_of_twin, twins};

fn url(path: &str) -> Url {
    Url::parse("https://a.test").unwrap().join(path).unwrap()
}

fn paths(urls: &[Url]) -> Vec<&str> {
    urls.iter().map(Url::path).collect()
}

/// agent-ecosystem/afdocs#54
#[test]
fn the_most_specific_file_covers_a_page() {
    let files = [url("/llms.txt"), url("/docs/llms.txt")];
    let file_for = |page| covering(&files, &url(page)).map(Url::path);
    assert_eq!(
        ["/docs/a", "/docs/", "/docs", "/docs/api/x"].map(file_for),
        [Some("/docs/llms.txt"); 4]
    );
    assert_eq!(["/docs-old/a", "/blog/x", "/"].map(file_for), [Some("/llms.txt"); 3]);
    assert_eq!(file_for("https://b.test/docs/a"), None);
}

#[test]
fn both_forms_of_twin_lead_back_to_their_page() {
    let table = [
        ("/a/page.html", vec!["/a/page.html.md", "/a/page.md"]),
        ("/a/", vec!["/a/index.html.md", "/a/index.md"]),
        ("/a/page", vec!["/a/page.md"]),
        ("/a/v1.2", vec!["/a/v1.2.md"]),
        ("/a/page.md", vec![]),
    ];
    for (page, expected) in table {
        let found = twins(&url(page));
        assert_eq!(paths(&found), expected);
        assert!(found.iter().all(|twin| pages_of_twin(twin).contains(&url(page))));
    }
}

#[test]
fn relative_links_resolve_against_the_base_url_or_else_the_file() {
    let resolved = |text: &str| {
        let file = LlmsTxt::parse(text);
        file.links()
            .map(|link| file.resolve(link, &url("/docs/llms.txt")).unwrap().to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        resolved("# T\n## D\n- [a](a.md)\n- [b](/b.md)"),
        ["https://a.test/docs/a.md", "https://a.test/b.md"]
    );
    assert_eq!(
        resolved("# T\n\nBase URL: https://b.test/v2\n\n## D\n- [a](a.md)"),
        ["https://b.test/v2/a.md"]
    );
}

#[test]
fn a_link_header_may_hold_commas_quotes_and_other_links() {
    let mut relations = Relations::default();
    relations.read_header(
        r#"</s.css>; rel=preload, </a,b.md>; title="x, \"y\"; z"; REL="canonical Alternate"; type="text/markdown; charset=utf-8",
           </llms.txt>;rel=describedby, </meta.rdf>; rel="describedby", </x.md>; rel=alternate; type=text/markdown; anchor="/x", junk"#,
        &url("/"),
    );
    assert_eq!(
        (paths(&relations.twins), paths(&relations.llms_txt)),
        (vec!["/a,b.md"], vec!["/llms.txt"])
    );
}

#[test]
fn link_elements_honour_base_and_are_not_read_from_comments_or_scripts() {
    let mut relations = Relations::default();
    relations.read_html(
        r#"<base href="/v2/"><!-- <link rel=describedby href=/old/llms.txt> --><script>"<link rel=describedby href=/js/llms.txt>"</script>
           <LINK REL=alternate TYPE=text/markdown HREF="a&amp;b.md"><link rel=alternate type=application/rss+xml href=/feed>"#,
        &url("/"),
    );
    assert_eq!((paths(&relations.twins), paths(&relations.llms_txt)), (vec!["/v2/a&b.md"], vec![]));
}

#[test]
fn a_base_that_is_too_long_is_passed_over() {
    let html = format!("<base href=/{}/><link rel=describedby href=llms.txt>", "a".repeat(3000));
    let mut relations = gatepost_llms::Relations::default();
    relations.read_html(&html, &"https://a.test/".parse().unwrap());
    assert_eq!(relations.llms_txt[0].path(), "/llms.txt");
}
