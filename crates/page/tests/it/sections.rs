//! Reaching a part of a page by its name.

use gatepost_page::{Anchors, find_section, headings};

use super::*;

fn section(html: &str, name: &str) -> Option<String> {
    let conversion = parse(html).convert(Coverage::FullPage);
    let part = find_section(&conversion.markdown, &conversion.anchors, name)?;
    Some(part.trim_end().replace("\n\n", "¶"))
}

#[test]
fn any_id_gives_its_element_or_the_section_that_it_opens() {
    let html = "<h1>Top</h1><section id=s><span id=old></span><h2>A <a id=in></a></h2><p>one <b id=word>two</b></p>
        <dl><dt id=f>f<dt><a id=g></a>g<dd>Does.<dl><dt id=inner>h<dd>Too.</dl><dt id=last>i<dd>Ends.</dl></section>
        <h2 id=é>B</h2><a name=here></a><p>three<ul><li>x<li id=item>y<li>z</ul>
        <table id=t><tr><th>k<th>v<tr id=row><td>1<td>2<tr><td id=cell>3<td>4</table>
        <pre>a\n<span id=line>b</span></pre><h2>C</h2>";
    let (a, f) = ("## A¶one **two**¶f¶g¶Does.¶h¶Too.¶i¶Ends.", "f¶g¶Does.¶h¶Too.");
    let table = "| k | v |\n| --- | --- |\n| 1 | 2 |\n| 3 | 4 |";
    let after_anchor = format!("three¶- x\n- y\n- z¶{table}¶```\na\nb\n```");
    for (name, part) in [
        ("s", a),
        ("old", a),
        ("#in", a),
        ("word", "one **two**"),
        ("f", f),
        ("g", &f["f¶".len()..]),
        ("inner", "h¶Too."),
        ("h", "h¶Too."),
        ("LAST", "i¶Ends."),
        ("here", &after_anchor),
        ("#%C3%A9", &format!("## B¶{after_anchor}")),
        ("item", "- y"),
        ("t", table),
        ("row", "| 1 | 2 |"),
        ("cell", "| 3 | 4 |"),
        ("line", "```\na\nb\n```"),
    ] {
        assert_eq!(section(html, name).as_deref(), Some(part), "{name}");
    }
}

#[test]
fn an_exact_name_beats_a_word_elsewhere() {
    let method = |name: &str, signature: &str| {
        format!("<section id=method.{name}><h4 class=code-header>{signature}</h4></section>{name}")
    };
    let html = method("truncate", "fn truncate(len: usize)") + &method("len", "fn len()");
    for name in ["len", "len()", "Pot::len", "method.len"] {
        assert_eq!(section(&html, name).as_deref(), Some("#### `fn len()`¶len"), "{name}");
    }
    let html = "<dl><dt id=pot.fill>pot.fill()<dd>1<dt id=pot.Pot.fill>fill()<dd>2</dl><h2>C++</h2><h2>C</h2>";
    assert_eq!(
        [section(html, "Pot.fill").unwrap(), section(html, "c").unwrap()],
        ["fill()¶2", "## C"]
    );
}

#[test]
fn markdown_without_ids_is_searched_by_title_and_by_declaration() {
    let text = "---\ntitle: x\n---\n# A\n## Installing it\n```\n# no\n```\n### `pip`\nb\n\nInstall\n---\nc\n\
        ## `fn cut(len)`\n## `fn len()`\n\n`tea.boil(a)`\n\nBoils.\n\n`tea.steep(b)`\n\nWaits.\n";
    let section = |name| find_section(text, &Anchors::default(), name);
    assert_eq!(
        section("#installing-it"),
        Some("## Installing it\n```\n# no\n```\n### `pip`\nb\n\n")
    );
    assert_eq!(section("INSTALL"), Some("Install\n---\nc\n"));
    assert!(section("len").unwrap().starts_with("## `fn len()`"));
    assert_eq!(section("tea.boil"), Some("`tea.boil(a)`\n\nBoils.\n\n"));
    assert_eq!([section("no"), section("?")], [None, None]);
}

#[test]
fn an_id_finds_its_heading_in_the_sites_own_markdown() {
    let ours = parse("<h2 id=x>Errors</h2>a<h2 id=y>Errors</h2>b").convert(Coverage::FullPage);
    let theirs = "Intro\n\n## Errors\n\nfirst\n\n## Errors\n\nsecond\n";
    let anchors = ours.anchors.moved(&ours.markdown, theirs);
    assert_eq!(find_section(theirs, &anchors, "y"), Some("## Errors\n\nsecond\n"));
}

#[test]
fn a_heading_in_a_quote_ends_no_section_outside_it() {
    let text = "## A\n\n> ## B\n> b\n\na\n\n## C\n";
    let sections = Vec::from_iter(headings(text).into_iter().map(|it| &text[it.section]));
    assert_eq!(sections, ["## A\n\n> ## B\n> b\n\na\n\n", "> ## B\n> b\n", "## C\n"]);
}
