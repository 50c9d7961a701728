//! Finding the main content.

use super::*;

fn prose(word: &str, paragraphs: usize) -> String {
    format!("<p>{}</p>", format!("{word} is a word in a sentence of some length. ").repeat(4))
        .repeat(paragraphs)
}

#[test]
fn furniture_goes_and_the_title_and_lead_stay() {
    let (lead, body, other) = (prose("Lead", 1), prose("Body", 20), prose("Other", 1));
    let text = main_content(&format!(
        "<nav><a href=/>Other</a></nav><div class='page has-sidebar'><h1>Title</h1>{lead}
        <div>{body}<div class=shareBar>Other</div><ul><li><a href=/a>Other</a><li><a href=/b>Other</a></ul>
        <aside class=note>Note</aside><section id=related-work><h2>Related work</h2></section><div id=comments>{other}</div></div>
        <aside>{other}</aside></div><footer>{other}</footer>"
    ));
    assert!(
        text.starts_with("# Title\n\nLead")
            && text.ends_with("Note\n\n## Related work\n")
            && !text.contains("Other"),
        "{text}"
    );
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
    assert_eq!([images(""), images(&"<img src=c.png alt=C>".repeat(9))], [2, 1]);
}

#[test]
fn documentation_may_be_about_what_furniture_is_named_for() {
    for html in [
        "<dl><dt class=sig id=filter>Kept</dl>",
        "<div class=section id=cookies><h2>Cookies</h2><p>Kept</div>",
        "<h2><span id=Related_work>Kept</span></h2>",
        "<h4>f<span class=signature>(Kept)</span></h4>",
        "<table><tr><th>a<th class=col-tags>Kept<tr id=tags><td>b<td>c</table>",
        "<aside class=starlight-aside--danger>Kept</aside>",
        "<h2>Downloads</h2><ul><li><a href=/a>Kept</a><li><a href=/b>Other</a></ul>",
        "<p>Click <button>Kept</button> then.",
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
}
