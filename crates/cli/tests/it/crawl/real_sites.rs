//! Real manuals under nginx: every linked page is reached, and questions about them are answered.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use gatepost_testweb::Nginx;

use super::*;

/// Crawls twice, and gives the paths of the HTML files that are no page of the crawl.
fn unreached(work: &Path, name: &str, root: &Path, start: &str) -> BTreeSet<String> {
    let log = work.join(format!("{name}.log"));
    let directives =
        format!("access_log {log:?}; absolute_redirect off; try_files $uri $uri.html $uri/ =404;");
    let (host, file) = (format!("{name}.test"), format!("--db={name}.db"));
    let nginx = Nginx::serve(&host, root, &directives);
    let (url, route) =
        (format!("https://{host}{start}"), format!("--connect-to=::{}", nginx.address));
    let network = [
        "--no-cache",
        "--allow-net=127.0.0.1",
        &route,
        "--cacert",
        nginx.authority.pem_file().to_str().unwrap(),
    ];
    let crawl = || {
        run_in(work, &[&["crawl", &url, &file, "--format=jsonl"][..], &network].concat(), b"")
            .succeeded()
            .json_lines()
    };
    let key = |url: &str| gatepost_site::page_path(&url.parse().unwrap());
    let reached =
        BTreeSet::from_iter(crawl().iter().map(|page| key(page["url"].as_str().unwrap())));

    std::fs::write(&log, "").unwrap();
    assert!(crawl().iter().all(|page| page["change"] == "same" && page["reason"].is_null()));
    let requests = std::fs::read_to_string(&log).unwrap();
    let downloads = Vec::from_iter(
        requests.lines().filter(|it| it.contains("\" 200 ") && !it.contains(".xml")),
    );
    assert!(
        downloads.is_empty() && requests.matches("\" 304 ").count() >= reached.len(),
        "{downloads:?}"
    );

    let files = walkdir::WalkDir::new(root).into_iter().flatten().map(|it| it.into_path());
    let pages = files.filter(|it| it.extension() == Some("html".as_ref()));
    let paths = pages
        .map(|it| key(&format!("https://a.test/{}", it.strip_prefix(root).unwrap().display())));
    paths.filter(|path| !reached.contains(path) && !path.ends_with("/404")).collect()
}

#[test]
#[ignore = "needs ../shared, tar, nginx and two Debian packages, which .ci/run unpacks"]
fn eight_sites_are_crawled_whole_and_answer_their_questions() {
    let work = folder(&[]);
    // No page links to the files that are named here, or they only redirect.
    for (name, start, unlinked) in [
        ("docusaurus", "/", ""),
        (
            "hugo",
            "/",
            "/categories/Example/page/1 /en /posts/page/1 /tags/hugo/page/1 /tags/theme/page/1",
        ),
        ("mdbook", "/", "/format/config"),
        ("mkdocs", "/mkdocs-material/", "/mkdocs-material/insiders"),
        ("starlight", "/", ""),
        (
            "vitepress",
            "/",
            "/guide/migration-from-vitepress-0 /guide/migration-from-vuepress /zh/guide/migration-from-vitepress-0 /zh/guide/migration-from-vuepress",
        ),
        ("postgresql", "/", ""),
        (
            "python",
            "/",
            "/distutils/_setuptools_disclaimer /distutils/packageindex /distutils/uploading /includes/wasm-notavail",
        ),
    ] {
        let debian = project().join("target/debian-docs").join(name);
        let archive = (!debian.exists()).then(|| unpacked(name));
        let root = archive.as_ref().map_or(&*debian, TempDir::path);
        assert_eq!(
            Vec::from_iter(unreached(work.path(), name, root, start)).join(" "),
            unlinked,
            "{name}"
        );
    }
    let plain = |text: &Value| {
        text.as_str().unwrap().to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
    };
    let mut answered = HashMap::<String, usize>::new();
    for line in std::fs::read_to_string(shared("sites/questions.jsonl")).unwrap().lines() {
        let asked: Value = line.parse().unwrap();
        let name = asked["site"].as_str().unwrap().split(['3', '-']).next().unwrap();
        let args =
            ["search", &format!("{name}.db"), asked["question"].as_str().unwrap(), "--format=json"];
        let found = run_in(work.path(), &args, b"").json();
        let is_answered = found["results"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| plain(&it["content"]).contains(&plain(&asked["answer"])));
        *answered.entry(plain(&asked["kind"])).or_default() += usize::from(is_answered);
    }
    assert!(
        answered["identifier"] == 20 && answered["words"] == 20 && answered["paraphrase"] >= 4,
        "{answered:?}"
    );
}

#[test]
#[ignore = "needs nginx and the Rust book"]
fn the_rust_book_is_crawled_whole() {
    let (work, book) = (folder(&[]), rust_docs().join("book"));
    // The rest are redirects for old links, and notices in the folders of earlier editions.
    for path in
        unreached(work.path(), "book", &book, "/").iter().filter(|it| !it.contains("-edition"))
    {
        let html = std::fs::read_to_string(book.join(format!(".{path}.html"))).unwrap();
        assert!(
            html.contains("http-equiv=\"refresh\"")
                || !html.contains("mdbook") && !html.contains("mdBook"),
            "{path}"
        );
    }
}
