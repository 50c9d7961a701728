//! The sections of llms.txt, their order and their titles, and that no page is lost.

use super::*;

/// The outline of a site whose pages each have the menu that `menu_of` gives for their path.
fn arranged(paths: &[&str], menu_of: impl Fn(&str) -> String) -> Vec<String> {
    let site =
        site_of(paths.iter().map(|path| {
            (format!("{path}.html"), html(&format!("On {path}"), "") + &menu_of(path))
        }));
    generate(site.path(), &[]).succeeded();
    outline(site.path(), "llms.txt")
}

fn items(paths: &[&str]) -> String {
    paths.iter().map(|path| format!("<li><a href=/{path}>{path}</a></li>")).collect()
}

#[test]
fn groups_are_read_from_each_kind_of_markup() {
    let (first, second) = (items(&["d", "c"]), items(&["b", "a"]));
    let divs = |it: &str| it.replace("<li>", "<div class=item>").replace("</li>", "</div>");
    let terms = |it: &str| it.replace("li>", "dt>");
    for menu in [
        format!(
            "<nav><ul><li><span>Zeta</span><ul>{first}</ul><li><label>Beta</label><nav><label>Beta</label><ul>{second}</ul></nav></ul></nav>"
        ),
        format!(
            "<aside><details><summary>Zeta</summary><ul>{first}</ul></details><details><summary>Beta</summary><ul>{second}</ul></details></aside>"
        ),
        format!("<div class=sidebar><p>Zeta</p><ul>{first}</ul><p>Beta</p><ul>{second}</ul></div>"),
        format!(
            "<nav><ol><li class=part>Zeta</li>{first}<li class=part>Beta</li>{second}</ol></nav>"
        ),
        format!(
            "<nav><b>Menu</b><section><h2>Zeta</h2><div>{}</div></section><section><h2>Beta</h2><div>{}</div></section></nav>",
            divs(&first),
            divs(&second)
        ),
        format!(
            "<dl class=toc><dt>I. Zeta<dd><dl>{}</dl><dt>2. Beta<dd><dl>{}</dl></dl>",
            terms(&first),
            terms(&second)
        ),
    ] {
        assert_eq!(
            arranged(&["a", "b", "c", "d"], |_| menu.clone()),
            ["Zeta: /d /c", "Beta: /b /a"],
            "{menu}"
        );
    }
}

#[test]
fn parts_with_their_own_sidebars_follow_the_home_page_and_get_distinct_names() {
    let paths = ["index", "api/a", "api/b", "api/c", "learn/x", "learn/y", "learn/unlinked"];
    let menu_of = |path: &str| match path.split_once('/') {
        Some(("api", _)) => {
            format!("<nav>Guides<ul>{}</ul></nav>", items(&["api/c", "api/a", "api/b"]))
        }
        Some(_) => format!("<nav>Guides<ul>{}</ul></nav>", items(&["learn/y", "learn/x"])),
        None => "<nav><a href=/learn/y>Learn</a> <a href=/api/c>API</a></nav>".to_owned(),
    };
    assert_eq!(
        arranged(&paths, menu_of),
        [
            "Overview: /",
            "Learn: Guides: /learn/y /learn/x /learn/unlinked",
            "API: Guides: /api/c /api/a /api/b"
        ]
    );
}

#[test]
fn collapsed_groups_are_filled_from_other_pages_and_boxes_of_links_are_no_sections() {
    let menu_of = |path: &str| {
        let group = |name: &str, below: &[&str]| {
            let is_open = name == path || below.contains(&path);
            format!(
                "<li><a href=/{name}>{}</a><ul>{}</ul>",
                name.to_uppercase(),
                if is_open { items(below) } else { String::new() }
            )
        };
        let switch = format!(
            "<nav><button>English</button><ul>{}<li><a href=//fr.a.test>Français</a></ul></nav>",
            items(&[path])
        );
        let related = if path == "p" {
            format!("<aside>See also<ul>{}</ul></aside>", items(&["m", "n"]))
        } else {
            String::new()
        };
        format!(
            "<nav><ul>{}{}</ul></nav>{switch}{related}",
            group("z", &["y", "x"]),
            group("q", &["p"])
        )
    };
    assert_eq!(
        arranged(&["m", "n", "p", "q", "x", "y", "z"], menu_of),
        ["Z: /z /y /x", "Q: /q /p", "More: /m /n"]
    );
}

#[test]
fn lists_of_pages_go_to_optional_but_a_page_about_tags_does_not() {
    let paths = [
        "blog/post",
        "blog/tags/tea",
        "blog/page/2",
        "genindex-A",
        "plugins/tags",
        "plugins/search",
    ];
    assert_eq!(
        arranged(&paths, |_| String::new()),
        [
            "Blog: /blog/post",
            "Plugins: /plugins/search /plugins/tags",
            "Optional: /genindex-A /blog/page/2 /blog/tags/tea"
        ]
    );
}

#[test]
fn titles_lose_the_sites_name_and_nothing_else() {
    for pattern in ["{} • Kettle Docs", "Kettle Docs » {}", "{} - Manual | Kettle Docs"] {
        let names = ["One", "Two", "zlib — Compression"];
        let page = |name| {
            format!(
                "<title>{}</title><h1>All about it</h1><p>Words on {name}.",
                pattern.replace("{}", name)
            )
        };
        let site =
            site_of(names.iter().zip(1..).map(|(name, nth)| (format!("{nth}.html"), page(name))));
        generate(site.path(), &[]).succeeded();
        let llms_txt = gatepost_llms::LlmsTxt::parse(read(site.path(), "llms.txt"));
        assert_eq!(
            Vec::from_iter(llms_txt.essential_links().map(|link| &link.title)),
            names,
            "{pattern}"
        );
        assert_eq!(llms_txt.title.unwrap(), "Kettle Docs");
    }
}

#[test]
fn only_the_same_text_is_a_duplicate_and_every_other_page_is_listed_or_reported() {
    let pages = [
        ("go/start.html", "go get"),
        ("js/start.html", "npm add"),
        ("js/again.html", "go get"),
        ("drafts/new.html", ""),
    ];
    let site = site_of(pages.map(|(name, more)| (name.to_owned(), html("Start", more))));
    set_policy(
        site.path(),
        "exclude = ['/drafts/new$']\nsections = [{ name = 'SDKs', paths = ['/'] }]",
    );
    let report = generate(site.path(), &[]).json();
    assert_eq!(report["duplicates"], json!({"js/again.html": "go/start.html"}));
    assert_eq!(report["skipped"], json!({"excluded": ["drafts/new.html"]}));
    let llms_txt = read(site.path(), "llms.txt");
    assert!(llms_txt.contains("[Start (Go)]") && llms_txt.contains("[Start (Js)]"), "{llms_txt}");
    run_in(site.path(), &["generate", ".", "--base-url=a.test"], b"")
        .assert_says("js/again.html (of go/start.html)");
}

#[test]
fn a_section_that_may_have_no_file_of_its_own_is_listed_in_optional() {
    let site = site_of((1..=4).map(|nth| (format!("api/{nth}.html"), html(&nth.to_string(), ""))));
    std::fs::write(
        site.path().join("gatepost.toml"),
        "[policy]\nclosed = ['/llms-']\nllms.max-links = 2",
    )
    .unwrap();
    generate(site.path(), &[]).succeeded();
    assert_eq!(outline(site.path(), "llms.txt"), ["API: /api/1 /api/2", "Optional: /api/3 /api/4"]);
}

#[test]
fn the_full_text_is_split_by_section_past_its_size() {
    let names = ["api/a", "api/b", "api/c", "faq/a", "faq/b"];
    let site = site_of(names.map(|name| (format!("{name}.html"), html(name, ""))));
    set_policy(site.path(), "max-full-bytes = 300");
    generate(site.path(), &[]).succeeded();
    let parts = ["llms-full-api-part-1.txt", "llms-full-api-part-2.txt", "llms-full-faq.txt"];
    assert_eq!(
        outline(site.path(), "llms-full.txt"),
        [format!("Full text: /{}", parts.join(" /"))]
    );
    let texts = parts.map(|name| read(site.path(), name));
    assert!(
        texts.iter().all(|text| text.len() <= 300)
            && texts.concat().matches("Source: ").count() == 5
    );
}

#[test]
fn headings_name_the_tables_of_contents_on_the_home_page() {
    let contents = |name, paths| {
        format!(
            "<h2>{name}<a href=#x>¶</a></h2><div class=toctree-wrapper><ul>{}</ul></div>",
            items(paths)
        )
    };
    let menu = contents("Guide", &["c", "a"]) + &contents("API", &["d", "b"]);
    let menu_of = |path: &str| if path == "index" { menu.clone() } else { String::new() };
    assert_eq!(
        arranged(&["index", "a", "b", "c", "d"], menu_of),
        ["Overview: /", "Guide: /c /a", "API: /d /b"]
    );
}

#[cfg(unix)]
#[test]
fn files_that_are_not_read_are_reported() {
    let site = folder(&[("v2/errors/403.html", &html("Error 403", "")), ("OLD.HTM", "")]);
    std::os::unix::fs::symlink("v2", site.path().join("latest")).unwrap();
    assert_eq!(
        generate(site.path(), &[]).json()["skipped"],
        json!({"symbolic-link": ["latest"], "other-extension": ["OLD.HTM"]})
    );
}
