//! `gatepost search` on live sites, and `fetch --query`.

use gatepost_testweb::{Reply, Site, SiteBuilder};
use serde_json::Value;

use crate::harness::*;

const FULL: &str = "# Acme\n\n> Tea\n
# Brewing\nSource: http://site.test/brew\n\n## Green tea\n\nSteep the leaves for two minutes.\n
# Prices\nSource: http://site.test/cart/prices.md\n\nSteep discounts for members.\n
# Drafts\nSource: http://site.test/drafts\n\nSteep learning curves.\n";

fn search(site: &Site, flags: &[&str]) -> Run {
    as_agent(site, &[&["search", &site.url("/"), "--format=json"], flags].concat())
}

/// The path and anchor of each result.
#[track_caller]
pub(crate) fn found(run: &Run) -> Vec<String> {
    let path = |it: &Value| it["url"].as_str().unwrap().replace("http://site.test", "");
    run.json()["results"].as_array().unwrap().iter().map(path).collect()
}

fn with_full_text(robots: &str, text: &str) -> SiteBuilder {
    with_robots(&format!("User-agent: * | {robots}")).at("/llms-full.txt", Reply::text(text))
}

fn times_asked(site: &Site, start: &str) -> usize {
    site.seen().iter().filter(|seen| seen.path.starts_with(start)).count()
}

#[test]
fn llms_full_txt_answers_with_no_request_for_a_page() {
    let site = with_full_text("Content-Usage: train-ai=n", FULL).start();
    let run = search(&site, &["How long do the leaves steep?"]).succeeded();
    let (best, searched) = (&run.json()["results"][0], &run.json()["searched"]);
    assert_eq!(best["url"], "http://site.test/brew#green-tea");
    assert_eq!(best["headings"], serde_json::json!(["Brewing", "Green tea"]));
    assert_eq!(
        (&best["title"], &best["usage"]["train-ai"]),
        (&"Brewing".into(), &"disallow".into())
    );
    assert_eq!((&searched["source"], &searched["pages"]), (&"llms-full-txt".into(), &3.into()));
    assert_eq!(times_asked(&site, "/brew") + times_asked(&site, "/a.md"), 0);
}

#[test]
fn a_closed_page_gives_no_passage_even_out_of_llms_full_txt() {
    let noai = Reply::html("Drafts", "Words").header("x-robots-tag", "noai");
    for (robots, flags, expected) in [
        ("Disallow: /cart", &[][..], "/brew#green-tea /drafts#drafts"),
        ("Disallow: /drafts/", &[], "/brew#green-tea /cart/prices.md#prices"),
        ("Disallow: /cart/prices.html", &[], "/brew#green-tea /drafts#drafts"),
        (
            "Content-Usage: /brew ai-use=n",
            &["--purpose=ai-use"],
            "/cart/prices.md#prices /drafts#drafts",
        ),
        ("Disallow: /cart", &["--purpose=train-ai"], "/brew#green-tea"),
    ] {
        let site = with_full_text(robots, FULL).at("/drafts", noai.clone()).start();
        let run = search(&site, &[&["steep"], flags].concat());
        let mut paths = found(&run);
        paths.sort();
        assert_eq!(paths.join(" "), expected, "{robots}");
        assert!(run.json()["notes"][0].as_str().unwrap().starts_with("left out"));
    }
}

#[test]
fn a_twin_is_closed_by_the_headers_of_its_page() {
    let closed = Reply::html("A", "Words").header("content-usage", "ai-use=n");
    let (site, work) = (healthy().at("/a", closed).start(), folder(&[]));
    assert_eq!(found(&search(&site, &["words"])), ["/a.md#a-page"]);
    assert!(search(&site, &["words", "--purpose=ai-use"]).stderr.contains("ai-use=n"));
    let file = format!("--db={}", work.path().join("a.db").display());
    as_agent(&site, &["crawl", &site.url("/"), &file, "--purpose=ai-use"])
        .assert_says("1 URL closed to the stated purpose");
}

#[test]
fn text_of_no_known_page_is_used_only_if_no_page_can_be_closed() {
    let untraced = "# One\n\nSecret words.\n\n# Two\n\nMore.\n";
    assert_eq!(
        found(&search(&with_full_text("Disallow:", untraced).start(), &["words"])),
        ["/llms-full.txt"]
    );
    let run = search(&with_full_text("Disallow: /*/private", untraced).start(), &["words"]);
    assert_eq!(
        (found(&run), run.stdout.contains("Secret")),
        (vec!["/a.md#a-page".to_owned()], false)
    );
}

#[test]
fn the_parts_of_a_split_llms_full_txt_are_read() {
    let site = with_full_text("Allow: /", &listing(&["/llms-full-a.txt"]))
        .at("/llms-full-a.txt", Reply::text(FULL));
    assert_eq!(found(&search(&site.start(), &["discounts"])), ["/cart/prices.md#prices"]);
}

#[test]
fn else_the_best_links_of_llms_txt_and_its_indexes_are_fetched() {
    let links = String::from_iter((0..300).map(|nth| format!("- [Topic {nth}](/p/{nth}.md)\n")));
    let site = with_llms(&format!("# Acme\n## Docs\n{links}- [More](/api/llms.txt)\n"))
        .at(
            "/api/llms.txt",
            Reply::text(
                "# API\n## All\n- [Kettles](/p/k.md): descaling\n- [Descaling](/cart/d.md)",
            ),
        )
        .at("/p/k.md", Reply::markdown("# Kettles\n\nDescale with vinegar."))
        .otherwise(|seen| if seen.path.starts_with("/p/") { page() } else { Reply::empty(404) })
        .start();
    let run = search(&site, &["How do I descale it?", "--max-pages=3"]);
    assert_eq!(found(&run), ["/p/k.md#kettles"]);
    assert_eq!((times_asked(&site, "/p/"), times_asked(&site, "/cart")), (3, 0));
    assert_eq!(run.json()["searched"]["known_pages"], 302);
}

#[test]
fn the_first_page_is_tried_when_the_links_of_llms_txt_are_dead() {
    let site = with_llms("# Acme\n## Docs\n- [Descaling](/old/k.md)\n")
        .at("/", Reply::markdown("# Acme\n\nSee [kettles](/k.md)."))
        .at("/k.md", Reply::markdown("# Kettles\n\nDescale with vinegar."))
        .start();
    let run = search(&site, &["How do I descale it?"]);
    assert_eq!(found(&run), ["/k.md#kettles"]);
    run.assert_says("left out 1 page");
}

#[test]
fn else_the_sitemap_and_the_links_of_the_pages_themselves() {
    let urls = ["/docs/hours", "/docs/water-hardness", "/shop/water"]
        .map(|it| format!("<url><loc>http://site.test{it}</loc></url>"));
    let site = Site::named("site.test")
        .at("/sitemap.xml", Reply::text(format!("<urlset>{}</urlset>", urls.concat())))
        .at("/docs/", Reply::html("Docs", "<a href=x>Filters</a>"))
        .at(
            "/docs/x",
            Reply::html("X", "<h1>X</h1><h2 id=f>Filters</h2><p>Change the filter monthly."),
        )
        .at("/docs/water-hardness", Reply::html("Water", "<p>Soft water is best."))
        .start();
    for (question, expected) in
        [("which water", "/docs/water-hardness"), ("change filters", "/docs/x#f")]
    {
        let run = as_agent(
            &site,
            &["search", &site.url("/docs/"), question, "--max-pages=2", "--format=json"],
        );
        assert_eq!(
            (&*found(&run)[0], &run.json()["searched"]["source"]),
            (expected, &"sitemap".into())
        );
    }
    assert_eq!(times_asked(&site, "/shop") + times_asked(&site, "/docs/hours"), 0);
}

#[test]
fn a_site_that_says_no_or_has_no_answer_exits_with_1() {
    let run = as_agent(
        &with_full_text("Disallow: /", FULL).start(),
        &["search", "http://site.test", "steep"],
    );
    assert!(
        run.code == 1 && run.stdout.is_empty() && run.stderr.contains("Disallow: /"),
        "{}",
        run.stderr
    );
    let run = as_agent(&healthy().start(), &["search", "http://site.test", "zebra"]);
    assert!(run.code == 1 && run.stderr.contains("no passage matches"), "{}", run.stderr);
    as_agent(&healthy().start(), &["search", "http://site.test", "?!"]).assert_refused("no word");
    as_agent(&healthy().start(), &["search", "typo.db", "a"]).assert_refused("does not exist");
}

fn query_page(flags: &[&str]) -> Run {
    let sections = [
        ("mem", "Set <code>hash_mem_multiplier</code> to grow tables."),
        (
            "parts",
            "A hash has a multiplier, and mem is short for memory. Hash, mem and multiplier.",
        ),
        ("len", "<code>Vec::len</code> counts."),
        ("vec", "The len of a string, and a Vec."),
        ("links", "A link to a link is a link."),
        ("rows", "This deletes the rows."),
        ("option", "Pass <code>--link</code> if both are on one volume."),
        ("zh", "本节介绍如何配置侧边栏。"),
        ("ja", "サイドバーの設定を変更するには、猫に聞いてください。"),
        ("long", &"Many words of no interest fill this sentence. ".repeat(200)),
    ];
    let html =
        String::from_iter(sections.map(|(id, text)| format!("<h2 id={id}>Part</h2><p>{text}")));
    let site =
        healthy().at("/p", Reply::html("Page", &format!("<h1>Page</h1><p>Hello.{html}"))).start();
    as_agent(&site, &[&["fetch", &site.url("/p")], flags].concat())
}

#[test]
fn identifiers_synonyms_and_languages_without_spaces_match() {
    for (question, best) in [
        ("What is hash_mem_multiplier?", "mem"),
        ("mem multiplier for tables", "mem"),
        ("Vec::len", "len"),
        ("What is --link for?", "option"),
        ("How do I remove records?", "rows"),
        // FTS5 splits a word at a circled letter, and takes the parts for a phrase.
        ("remove records theⒶrows", "rows"),
        ("怎样配置侧边栏？", "zh"),
        ("サイドバーを変更したい", "ja"),
        ("猫", "ja"),
        (r#"counts" OR NEAR(body: * ^ -"#, "len"),
    ] {
        assert_eq!(
            found(&query_page(&["--format=json", "--query", question]))[0],
            format!("/p#{best}"),
            "{question}"
        );
    }
    let both = found(&query_page(&["--format=json", "--query=counts", "--query=侧边栏"]));
    assert_eq!(both, ["/p#len", "/p#zh"]);
    for has_no_synonyms in ["REMOVE", "remove_record"] {
        assert_eq!(query_page(&["--query", has_no_synonyms]).code, 1);
    }
}

#[test]
fn an_answer_is_within_its_tokens_and_a_cut_page_says_how_long_it_is() {
    for most in [40, 300] {
        let run = query_page(&["--query=words of interest, hash", &format!("--max-tokens={most}")])
            .succeeded();
        assert!(
            (most / 2..=most).contains(&gatepost_page::count_tokens(&run.stdout)),
            "{}",
            run.stdout
        );
    }
    assert!(query_page(&["--max-tokens=20"]).stderr.contains("the whole has 9,"));
    assert_eq!(query_page(&["--query=zebra"]).code, 1);
}
