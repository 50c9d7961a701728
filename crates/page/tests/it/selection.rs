//! Choosing the main content, and saying what was left out.

use gatepost_page::Conversion;

use super::*;

/// At an address that does not say what kind of page it is.
fn convert(html: &str) -> Conversion {
    let document = Document::parse(html, &"https://a.test/page".parse().unwrap()).unwrap();
    document.convert(Coverage::MainContent)
}

fn main_content(html: &str) -> String {
    convert(html).markdown
}

#[track_caller]
fn assert_keeps_and_drops(html: &str) {
    let (text, body) = (main_content(html), html.rsplit("</title>").next().unwrap());
    assert_eq!(text.matches("Kept").count(), body.matches("Kept").count(), "{text}");
    assert!(!text.contains("Other"), "{text}");
}

fn teasers(count: usize) -> String {
    let teaser =
        |nth| format!("<div><h3><a href=/{nth}>Other {nth}</a></h3>{}</div>", prose("Other", 1));
    String::from_iter((0..count).map(teaser))
}

#[test]
fn boilerplate_goes_and_the_title_and_lead_stay() {
    let (lead, body, other) = (prose("Lead", 1), prose("Body", 20), prose("Other", 1));
    let text = main_content(&format!(
        "<nav><a href=/>Other</a></nav><div class='page has-sidebar'><h1>Title</h1>{lead}
        <div>{body}<div class=shareBar>Other</div><div><ul><li><a href=/a>Other</a><li><a href=/b>Other</a></ul></div>
        <section id=related-work><h2>Related work</h2></section><div id=comments>{other}</div></div></div>
        <aside>{other}</aside><div class=sidebar><h3>Other</h3>{other}</div><footer>{other}</footer>"
    ));
    assert!(
        text.starts_with("# Title\n\nLead")
            && text.ends_with("## Related work\n")
            && !text.contains("Other"),
        "{text}"
    );
}

#[test]
fn no_word_in_a_class_or_an_id_costs_a_section() {
    let (long, short) = (prose("Body", 20), prose("Kept", 1));
    for word in
        ["navbar", "filters", "cookies", "related", "sidebar", "comments", "reviews", "footer"]
    {
        for section in [
            format!("<h2 class='anchor sticky-{word}'>Kept</h2>"),
            format!("<h2><a class={word}-backref href=#x>Kept</a></h2>"),
            format!("<section class={word}><h2>Kept</h2>{short}</section>"),
            format!("<div id={word}><div><h3>Kept</h3></div>{short}</div>"),
        ] {
            assert_keeps_and_drops(&format!("<main><h1>Kept</h1>{long}{section}</main>"));
            assert_keeps_and_drops(&format!("<div><h1>Kept</h1><div>{long}</div>{section}</div>"));
        }
    }
}

#[test]
fn short_parts_stay_beside_a_long_one() {
    let (long, short) = (prose("Body", 40), prose("Kept", 1));
    for html in [
        format!(
            "<title>Kept</title><div><div><h2>Kept</h2></div>{short}<div><h3>Long</h3>{long}</div></div>"
        ),
        format!(
            "<main><section><h1>Kept</h1>{long}</section><section><h1>Kept</h1>{short}</section></main>"
        ),
        format!(
            "<article><h1>Kept</h1>{long}</article><div class=footnotes><ol><li>Kept</ol></div>"
        ),
        format!(
            "<article><h1>Kept</h1>{long}<sup><a href=#n>1</a></sup></article><footer><p id=n>Kept</p></footer>"
        ),
        format!(
            "<main>{long}<p>Two ways:<ul class=links><li><a href=/a>Kept</a><li><a href=/b>Kept</a></ul></main>"
        ),
        format!(
            "<main>{long}<blockquote>Kept<footer>Kept</footer></blockquote><aside>{short}</aside></main>"
        ),
        format!(
            "<div><div><h1>Kept</h1>{long}</div><div class=options><h2>Kept</h2>{short}</div></div>"
        ),
        format!(
            "<section><h2>Long</h2>{long}</section><section><h2>Kept</h2><p><a href=/a>Kept in one</a><p><a href=/b>Kept in two</a></section>"
        ),
        format!("<title>Hi | Kept</title><header><h1>Kept</h1><p>Kept</header><main>{long}</main>"),
    ] {
        assert_keeps_and_drops(&html);
    }
}

#[test]
fn a_manual_keeps_its_tables_of_contents_and_loses_its_frame() {
    let links = |word| format!("<ul><li><a href=#a>{word}</a><li><a href=#b>{word}</a></ul>");
    assert_keeps_and_drops(&format!(
        "<meta name=generator content='Sphinx 9'><div class=navheader>{}</div>
        <div><h1>Kept</h1><div class=toc>{kept}</div>{}<nav>{kept}</nav><p class=filter>Kept</p>
        <div class=pagination>{}</div></div>",
        links("Other"),
        prose("Body", 3),
        links("Other"),
        kept = links("Kept"),
    ));
}

#[test]
fn teasers_and_comments_do_not_outweigh_a_short_article() {
    let (story, feed) =
        (format!("<article><h2>Kept</h2>{}</article>", prose("Kept", 2)), teasers(30));
    let comments = format!("<li class=comment>{}", prose("Other", 1)).repeat(30);
    for rest in [
        format!("<div>{feed}</div>"),
        format!("<div id=comments><h2>Other</h2><ol>{comments}</ol></div>"),
        format!("<div role=dialog>{}</div>", prose("Other", 30)),
    ] {
        assert_keeps_and_drops(&format!("<title>Kept | Site</title>{story}{rest}"));
    }
    assert_eq!(
        main_content(&format!("<h1>News</h1><div>{feed}</div>")).matches("### ").count(),
        30
    );
}

#[test]
fn a_product_loses_its_reviews_and_its_neighbours() {
    assert_keeps_and_drops(&format!(
        "<meta property=og:type content=product><main><h1>Kept</h1>{}<div>{}</div><div class=review>Other</div></main>",
        prose("Kept", 2),
        teasers(3),
    ));
}

#[test]
fn a_post_keeps_its_author_and_date_and_loses_its_statistics() {
    let post = |name: &str| {
        format!(
            "<div><aside><a class=username href=/{name}>{name}</a><dl><dt>Posts<dd>7</dl></aside>
            <time>1 May</time><div class=message>{}</div><a href=/quote>Quote</a></div>",
            prose(name, 1)
        )
    };
    let text =
        main_content(&format!("<base href=/forum/1><h1>Tea</h1>{}{}", post("Ann"), post("Bo")));
    let starts = Vec::from_iter(text.split("\n\n").map(|block| &block[..block.len().min(11)]));
    assert_eq!(starts, ["# Tea", "Ann, 1 May:", "Ann is a wo", "Bo, 1 May:", "Bo is a wor"]);
}

#[test]
fn a_copy_for_another_screen_goes_but_a_repeat_under_another_heading_stays() {
    let part = format!("<div class=part>{}</div>", prose("Twice", 1));
    let count = |html: String| main_content(&html).matches("Twice").count() / 4;
    assert_eq!([count(format!("{part}{part}")), count(format!("{part}<h2>B</h2>{part}"))], [1, 2]);
}

#[test]
fn a_note_says_which_headings_and_how_much_prose_went() {
    let page = |inside: &str, outside: &str| {
        convert(&format!(
            "<main><article><h1>Tea</h1>{}</article>{inside}</main>{outside}",
            prose("Body", 3)
        ))
    };
    let feed = format!("<div>{}</div>", teasers(2));
    assert_eq!(
        page(&feed, "").notes(),
        [
            "left out as boilerplate: 2 headings (\"Other 0\" and \"Other 1\") and 41% of the prose; --full-page (full_page) keeps everything"
        ]
    );
    assert!(page(&format!("<footer>{}</footer>", prose("Other", 2)), "").omitted.is_some());
    let site_name = "<title>Tea • Book</title><nav><h2>Book</h2><a href=/>Home</a></nav>";
    assert_eq!(page(site_name, &feed).notes(), [""; 0]);
}

#[test]
fn a_shell_needs_scripts_and_a_short_page_does_not() {
    for (html, needs_script) in [
        ("<noscript>Please enable JavaScript.</noscript><div></div>", true),
        ("<nav><a href=/>Home</a></nav><div id=app></div><script src=a.js></script>", true),
        ("<h1>Orders</h1><div>Loading your orders…</div>", true),
        ("<p>This site requires JavaScript.", true),
        ("<script src=a.js></script>", true),
        ("<h1>Acme</h1><noscript>You need to enable JavaScript.</noscript><div></div>", true),
        (
            "<h1>Interactive JavaScript</h1><ul><li><a href=/a>Loading</a></ul><script></script>",
            false,
        ),
        ("<h1>Map</h1><p>Requires JavaScript ES2015", false),
        ("", false),
        ("<h1>Loading data</h1><p>Soon.</p><script src=a.js></script>", false),
        (
            "<h1>Hi</h1><p>Short.<noscript>Enable JavaScript to search.</noscript><script></script>",
            false,
        ),
        (&format!("<p>Loading…</p>{}", prose("Body", 3)), false),
    ] {
        let conversion = convert(html);
        assert_eq!(conversion.needs_script, needs_script, "{html}");
        assert_eq!(conversion.notes().concat().contains("JavaScript"), needs_script, "{html}");
    }
}

#[test]
fn a_short_page_an_index_and_a_discussion_lose_nothing() {
    assert_eq!(
        main_content("<nav><a href=/>Home</a></nav><h1>Hi</h1><p>Short.<footer>Legal</footer>"),
        "# Hi\n\nShort.\n"
    );
    assert!(
        main_content(&format!("<h1>Index</h1><ul>{}</ul>", "<li><a href=/a>Entry</a>".repeat(30)))
            .contains("Entry")
    );
    let thread = format!(
        "<base href=/forum/1>{}<div class=comments>{}</div>",
        prose("Question", 2),
        prose("Answer", 2)
    );
    assert!(main_content(&thread).contains("Answer"));
}

#[test]
fn no_code_block_is_dropped_whatever_surrounds_it() {
    let text = main_content(&format!(
        "<main><div>{}</div><aside class=toolbar><pre>kept()</pre></aside></main>",
        prose("Body", 20)
    ));
    assert!(text.contains("```\nkept()\n```"), "{text}");
}

#[test]
fn an_illustration_stays_and_ornaments_and_galleries_go() {
    let figure = "<figure><img src=f.png alt=F><figcaption>Caption</figcaption></figure>";
    let images = |more: &str| {
        main_content(&format!(
            "<p>Text<img src=a.png alt=A><img src=/icons/b.svg alt=B>{figure}{more}"
        ))
        .matches("![")
        .count()
    };
    assert_eq!([images(""), images(&"<div><img src=c.png alt=C></div>".repeat(9))], [2, 1]);
}

#[test]
fn documentation_may_be_about_what_boilerplate_is_named_for() {
    for html in [
        "<dl><dt class=sig id=filter>Kept</dl>",
        "<div class=section id=cookies><h2>Cookies</h2><p>Kept</div>",
        "<h2><span id=Related_work>Kept</span></h2>",
        "<h4>f<span class=signature>(Kept)</span></h4>",
        "<table><tr><th>a<th class=col-tags>Kept<tr id=tags><td>b<td>c</table>",
        "<aside class=starlight-aside--danger>Kept</aside>",
        "<h2>Downloads</h2><ul><li><a href=/a>Kept</a><li><a href=/b>Other</a></ul>",
        "<p>Click <button>Kept</button> then.",
        "<ul><li>Click <span class=btn>Kept</span> then.</ul>",
        "<details class=dropdown><summary>Price</summary><p>Kept</details>",
        "<aside class=sidebar><p class=sidebar-title>Kept<p>A box of the writer's.</aside>",
        "<div><button aria-expanded=false aria-controls=a>Kept</button><div id=a hidden><p>Soon.</div></div>",
        "<div><input type=checkbox id=a><label for=a>Kept?</label><div><p>No.</div></div>",
    ] {
        assert!(
            main_content(&format!("<main>{}{html}</main>", prose("Body", 9))).contains("Kept"),
            "{html}"
        );
    }
}

#[test]
fn the_sites_own_name_is_not_taken_for_the_title() {
    let html = format!(
        "<title>Install - Book</title><h1>Book</h1><main><h2>Install</h2>{}</main>",
        prose("Body", 3)
    );
    assert!(main_content(&html).starts_with("## Install"));
    let html = "<title>Book: Class Pot Reference</title><div class=title>Class Pot Reference</div><p>Holds tea.";
    assert_eq!(main_content(html), "# Class Pot Reference\n\nHolds tea.\n");
}

#[test]
fn a_page_that_is_one_table_keeps_its_header_row() {
    let rows = "<tr><td>A kettle of the common kind<td>12".repeat(30);
    let html = format!("<h1>Prices</h1><table><thead><tr><th>Item<th>Cost<tbody>{rows}</table>");
    assert!(main_content(&html).starts_with("# Prices\n\n| Item | Cost |\n| --- | --- |\n"));
}
