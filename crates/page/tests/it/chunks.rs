//! Splitting Markdown into chunks and passages, and reading a page's links.

use gatepost_page::{
    Anchors, Chunk, Conversion, Coverage, SourceText, chunks, count_tokens, passages,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::parse;

fn chunks_of(markdown: &str, max_tokens: usize) -> Vec<Chunk> {
    chunks(SourceText { markdown, anchors: &Anchors::default(), guesses_anchors: true }, max_tokens)
}

/// Each piece as its anchor, its headings and its last word.
fn brief(pieces: &[Chunk]) -> Vec<String> {
    let brief = |it: &Chunk| {
        let last = it.content.split_whitespace().last().unwrap();
        format!("#{} {}: {last}", it.anchor.as_deref().unwrap_or_default(), it.headings.join(" > "))
    };
    pieces.iter().map(brief).collect()
}

#[test]
fn a_chunk_has_its_headings_and_the_anchor_that_a_generator_would_make() {
    let markdown = "# Tea\n\n## Green tea\n\na\n\n### Errors\n\nb\n\n## Empty\n\n## Black {/* #dark */}\n\nc\n\n### Errors\n\nd[^1]\n\n[^1]: e\n";
    assert_eq!(
        brief(&chunks_of(markdown, 100)),
        [
            "#green-tea Tea > Green tea: a",
            "#errors Tea > Green tea > Errors: b",
            "#empty Tea > Empty: Empty",
            "#dark Tea > Black: c",
            "#errors-1 Tea > Black > Errors: d[^1]",
            "#tea Tea: e",
        ]
    );
}

#[test]
fn each_piece_of_code_is_fenced_and_each_piece_of_a_table_has_its_header() {
    for (opening, line, closing) in [
        ("````rust\n", "let a = \"```\";\n", "````\n"),
        ("> ```\n", "> a + b\n", "> ```\n"),
        ("- ~~~\n", "  a + b\n", "  ~~~\n"),
        ("| A | B |\n|---|---|\n", "| 1 | 2 |\n", ""),
    ] {
        let pieces = chunks_of(&format!("{opening}{}{closing}", line.repeat(60)), 50);
        assert!(pieces.len() > 3);
        let lines = pieces.iter().map(|piece| {
            let content = format!("{}\n", piece.content.trim_end());
            let body = content.strip_prefix(opening).and_then(|it| it.strip_suffix(closing));
            body.unwrap_or_else(|| panic!("{content}")).to_owned()
        });
        assert_eq!(String::from_iter(lines), line.repeat(60));
    }
}

#[test]
fn code_and_tables_inside_components_and_admonitions_are_seen() {
    for (before, indent) in
        [("<Tab title='a'>\n", ""), ("<Steps>\n  <Step>\n", "    "), ("!!! note\n\n", "    ")]
    {
        let indented = |text: String| {
            String::from_iter(text.split_inclusive('\n').map(|it| format!("{indent}{it}")))
        };
        let code = indented(format!("```sh\n{}```\n", "# a comment\n\nls\n".repeat(30)));
        let table = indented(format!("| A | B |\n|-|-|\n{}", "| 1 | 2 |\n".repeat(30)));
        let pieces = chunks_of(&format!("{before}{code}{table}</Tab>\n\n## Next\n\nWords"), 60);
        for Chunk { content, .. } in &pieces {
            assert_eq!(
                content.matches("```").count(),
                2 * usize::from(content.contains("ls\n") || content.contains("comment")),
                "{content}"
            );
            assert_eq!(content.contains("| 1 |"), content.contains("| A |"), "{content}");
        }
        assert_eq!(brief(&pieces).last().unwrap(), "#next Next: Words");
    }
}

const REFERENCE: &str = "<main id=content><h1>Pots</h1><section id=classes><span id=index-3></span><h2>The classes</h2>
    <dl><dt id=Pot><code>class Pot</code><dd><p>See <a href=/lids>lids</a> at <a href=https://b.test/>shop</a>
    <dl><dt id=Pot.pour><code>pour()</code><dt><code>pour(cups)</code><dd><p>Pours</dl><p>More</dl><p>After</section></main>";

#[test]
fn a_passage_of_a_definition_is_under_its_term() {
    let Conversion { markdown, anchors, .. } = parse(REFERENCE).convert(Coverage::MainContent);
    let url = "https://a.test/docs/page".parse().unwrap();
    let found = passages(
        SourceText { markdown: &markdown, anchors: &anchors, guesses_anchors: false },
        &url,
    );
    assert_eq!(
        brief(&found),
        [
            "#Pot Pots > The classes > class Pot: [shop](https://b.test/)",
            "#Pot.pour Pots > The classes > class Pot > pour(): Pours",
            "#Pot Pots > The classes > class Pot: More",
            "#classes Pots > The classes: After",
        ]
    );
    assert!(found[0].content.contains("See lids at"));

    let twin = format!("> A line that only the twin has.\n\n{markdown}");
    let anchors = &anchors.moved(&markdown, &twin);
    let in_twin = passages(SourceText { markdown: &twin, anchors, guesses_anchors: false }, &url);
    assert!(brief(&in_twin)[2].starts_with("#Pot.pour Pots > The classes > "));
}

#[test]
fn links_are_read_from_icons_frames_and_hidden_menus() {
    let html = "<link rel=next href=next><link rel=stylesheet href=a.css><nav hidden><a href='/a#top'>The <b>A</b></a></nav>
        <a href=icon><svg></svg></a><a href=#here>b</a><a href=mailto:me@a.test>c</a><a rel='ugc NoFollow' href=/ad>d</a>
        <noscript><iframe src=toc.html></iframe><meta http-equiv=refresh content='0; url=/new'></noscript>";
    let document = parse(html);
    let links = document.links().map(|it| {
        format!("{} {}{}", it.url.path(), it.text, if it.is_nofollow { "!" } else { "" })
    });
    assert_eq!(
        Vec::from_iter(links),
        ["/docs/next ", "/a The A", "/docs/icon ", "/ad d!", "/docs/toc.html ", "/new "]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(19), cases: 500, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn chunks_keep_all_text_within_their_limit(
        markdown in r"(\n|\n\n|\n## |\n```\n|\n> |\n- |\n\| a \|\n\|-\|\n|\. |[a-z]{1,40} |茶{1,30}|\[a\]\(/b\)){0,60}",
        max_tokens in 16..60_usize,
    ) {
        let pieces = chunks_of(&markdown, max_tokens);
        prop_assert!(pieces.iter().all(|it| count_tokens(&it.content) <= max_tokens));
        let mut kept = pieces.iter().flat_map(|it| it.content.chars());
        prop_assert!(markdown.chars().filter(|c| c.is_alphanumeric()).all(|letter| kept.any(|c| c == letter)));
    }
}
