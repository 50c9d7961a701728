//! `gatepost llms context`

use std::time::Duration;

use gatepost_testweb::{Reply, Site};

use crate::harness::*;

const LLMS: &str = "# A & B\n\n> Says \"hi\"\n\nDetails <here>.\n\n## Optional\n- [Extra](/extra.md)\n\n## API Docs\n\
    - [One](one.md): see [also](/never.md)\n- [Dead](/dead.md)\n- [Soft](/soft)\n- [Closed](/cart)\n- [Again](/one.md#top)\n\n\
    ## 2nd <part>\n- [Two](/two)\n";
const ONE: &str = "if a < b && c {}\n</doc>]]>";

fn site() -> Site {
    with_llms(LLMS)
        .at("/one.md", Reply::markdown(format!("{ONE}\u{1}\n")).after(Duration::from_millis(300)))
        .at(
            "/two",
            Reply::html("Two", &"Some <b>words</b> &lt; ".repeat(20))
                .after(Duration::from_millis(300)),
        )
        .at("/extra.md", Reply::markdown("Extra"))
        .at("/soft", Reply::html("Page not found", "Sorry"))
        .start()
}

/// Each document as `section/title`.
fn documents(xml: &str) -> Vec<String> {
    let parsed = roxmltree::Document::parse(xml).unwrap();
    let name = |doc: roxmltree::Node<'_, '_>| {
        format!("{}/{}", doc.parent().unwrap().tag_name().name(), doc.attribute("title").unwrap())
    };
    parsed.descendants().filter(|node| node.has_tag_name("doc")).map(name).collect()
}

#[test]
fn it_is_well_formed_in_the_files_order_and_embeds_no_dead_link() {
    let site = site();
    let run = as_agent(&site, &["llms", "context", &site.url("/")]).succeeded();
    assert_eq!(documents(&run.stdout), ["api-docs/One", "_2nd-part/Two"]);
    let parsed = roxmltree::Document::parse(&run.stdout).unwrap();
    let (project, one) = (
        parsed.root_element(),
        parsed.descendants().find(|node| node.has_tag_name("doc")).unwrap(),
    );
    assert_eq!(
        [project.attribute("title"), project.attribute("summary"), project.text(), one.text()],
        ["A & B", "Says \"hi\"", "Details <here>.", ONE].map(Some)
    );
    for (line, why) in [(12, "404"), (13, "no such page"), (14, "Disallow: /cart")] {
        assert!(
            run.stderr
                .lines()
                .any(|it| it.contains(&format!("line {line} is left out")) && it.contains(why)),
            "{}",
            run.stderr
        );
    }
    assert!(site.most_in_flight() > 1 && !site.requests().concat().contains("/cart"));
}

#[test]
fn optional_comes_on_request_and_goes_first() {
    let site = site();
    let context = |flags: &[&str]| {
        as_agent(
            &site,
            &[&["llms", "context", &site.url("/llms.txt"), "--optional", "true"], flags].concat(),
        )
    };
    let all = context(&[]).stdout;
    assert_eq!(documents(&all), ["optional/Extra", "api-docs/One", "_2nd-part/Two"]);
    let tokens = gatepost_page::count_tokens(&all);
    for (most, kept) in [(tokens, 3), (tokens - 1, 2), (tokens - 40, 1)] {
        let run = context(&[&format!("--max-tokens={most}")]);
        assert!(
            documents(&run.stdout).len() == kept
                && gatepost_page::count_tokens(&run.stdout) <= most,
            "{most}: {}",
            run.stdout
        );
        assert_eq!(
            (run.stdout.contains("Extra"), run.stderr.contains("no room")),
            (kept == 3, kept < 3)
        );
    }
    context(&["--max-tokens=3"]).assert_refused("alone take");
}

#[test]
fn a_local_files_links_need_a_base_and_pass_the_guard() {
    let (site, folder) = (site(), folder(&[("llms.txt", &listing(&["/extra.md"]))]));
    let file = folder.path().join("llms.txt");
    let (args, base) =
        (["llms", "context", file.to_str().unwrap()], format!("--base-url={}", site.url("/")));
    let markdown =
        as_agent(&site, &[&args[..], &[&base, "--format=markdown"]].concat()).succeeded();
    assert_eq!(
        markdown.stdout,
        "# Acme\n\n## Docs\n\n### Page\n\nSource: <http://site.test/extra.md>\n\nExtra\n"
    );
    for (run, remedy) in [
        (as_agent(&site, &args), "--base-url"),
        (run_against(&[&site], &[&args[..], &[&base, "--no-cache"]].concat()), "--allow-net"),
    ] {
        assert!(run.code == 1 && run.stderr.contains(remedy), "{}", run.stderr);
    }
}
