use gatepost_robots::Pattern;
use gatepost_site::*;
use url::Url;

fn url(path: &str) -> Url {
    Url::parse(&format!("https://a.test{path}")).unwrap()
}

fn is_matched(pattern: &str, path: &str, files: Option<&[&str]>) -> bool {
    let root = tempfile::tempdir().unwrap();
    for path in files.unwrap_or_default().iter().map(|name| root.path().join(name)) {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, "").unwrap();
    }
    let folder = files.map(|_| Folder::new(root.path(), "/"));
    matches_any_spelling([&Pattern::new(pattern)], &url(path), folder.as_ref())
}

#[test]
fn the_spellings_of_a_page_share_a_path() {
    for path in ["/a", "/a/", "/a.html", "/a.htm", "/a/index.php", "//%61/index", "/b%2F..%2Fa?x"] {
        assert_eq!(page_path(&url(path)), "/a", "{path}");
    }
    assert_eq!(
        ["/", "/myindex.html", "/v1.2", "/a.md"].map(|path| page_path(&url(path))),
        ["", "/myindex", "/v1.2", "/a.md"]
    );
    assert!(is_same_page(&url("/a/"), &"http://www.a.test:8080/a.html".parse().unwrap()));
    assert!(!is_same_page(&url("/a?p=1"), &url("/a?p=2")));
    assert_eq!(
        ["/", "/index.htm", "/index.html.md", "/a/", "/a.md"].map(|it| is_home_page(&url(it))),
        [true, true, true, false, false]
    );
}

#[test]
fn a_url_finds_the_file_that_a_static_host_gives() {
    let files =
        ["tie.html", "guide/index.htm", "both.html", "both/index.html", ".env", ".well-known/x"];
    for (path, expected) in [
        ("/tie", Some(("tie.html", false))),
        ("/tie/", None),
        ("/guide/", Some(("guide/index.htm", false))),
        ("/guide", Some(("guide/index.htm", true))),
        ("/both", Some(("both.html", false))),
        ("//both%2F", Some(("both/index.html", false))),
        ("/.well-known/x", Some((".well-known/x", false))),
        ("/.env", None),
        ("/guide/..%2Ftie.html", None),
        ("/", None),
    ] {
        let found = resolve(path, |name| files.into_iter().find(|file| *file == name));
        assert_eq!(found.map(|it| (it.file, it.needs_slash)), expected, "{path}");
    }
}

#[test]
fn any_spelling_in_a_pattern_matches_any_spelling_in_a_request() {
    let pages = ["/paid", "/paid/", "/paid.html", "/paid/index.html", "/paid/index"];
    let others = ["/paid.md", "/paid.html.md", "/paid/index.md", "//p%61id?x", "/x/..%2Fpaid"];
    for files in [None, Some(&["paid.html"][..]), Some(&["paid/index.html"])] {
        for pattern in pages.map(|page| format!("{page}$")) {
            for path in pages.iter().chain(&others) {
                assert!(is_matched(&pattern, path, files), "{pattern} {path} {files:?}");
            }
            for path in ["/", "/paid-for", "/paid/more", "/unpaid.html"] {
                assert!(!is_matched(&pattern, path, files), "{pattern} {path} {files:?}");
            }
        }
    }
}

#[test]
fn an_unknown_server_is_taken_to_be_lenient() {
    for path in ["/REPORT", "/report;id=1", "/x/..;/report", "/report.html/", "/x%5C..%5Creport"] {
        assert!(is_matched("/report.html$", path, None), "{path}");
    }
    assert!(is_matched("/admin/index.php", "/admin/", None));
    assert!(is_matched("/*.html$", "/report", None));
    assert!(is_matched("/a.html?id=1", "/a?id=1", None));
    assert!(!is_matched("/a.html?id=1", "/a?id=2", None));
}

#[test]
fn a_pattern_does_not_reach_other_pages() {
    let files = Some(&["members.html", "members/index.html", "logo.png"][..]);
    for (pattern, path, files) in [
        ("/members/", "/members.html", files),
        ("/members/", "/members.html.md", files),
        ("/*.html$", "/logo.png", files),
        ("/*/", "/logo.png", files),
        ("/*.md$", "/members.html", files),
        ("/*.md$", "/members.html", None),
        ("/*.php$", "/members.html", None),
    ] {
        assert!(!is_matched(pattern, path, files), "{pattern} {path}");
    }
}
