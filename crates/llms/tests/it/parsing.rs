//! Files on and off the format.

use gatepost_llms::DepartureKind::{self, *};
use gatepost_llms::LlmsTxt;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn departures(file: &LlmsTxt) -> Vec<(DepartureKind, usize)> {
    file.departures.iter().map(|departure| (departure.kind, departure.line)).collect()
}

/// Each link as `title|url|notes`.
fn links(file: &LlmsTxt) -> Vec<String> {
    file.links()
        .map(|link| {
            format!("{}|{}|{}", link.title, link.url, link.notes.as_deref().unwrap_or_default())
        })
        .collect()
}

const WHOLE: &str = "# Tea *Shop*\n\n> We sell\n> tea.\n\nOpen daily.\n\n### Hours\n\n- 9 to 5\n\n\
    ## Docs\n\nStart here.\n\n- [Brewing](/brew.md): how to\n  brew\n- [Café](/café.md)\n\n## optional\n- [History](/h.md)\n";

#[test]
fn every_part_of_the_format_is_read() {
    let file = LlmsTxt::parse(WHOLE);
    assert_eq!(file.title.as_deref(), Some("Tea Shop"));
    assert_eq!(file.summary.as_deref(), Some("We sell tea."));
    assert_eq!(file.details.as_deref(), Some("Open daily.\n\n### Hours\n\n- 9 to 5"));
    assert_eq!(links(&file), ["Brewing|/brew.md|how to brew", "Café|/café.md|", "History|/h.md|"]);
    assert_eq!(file.links().map(|link| link.line).collect::<Vec<_>>(), [16, 18, 21]);
    assert_eq!(file.essential_links().count(), 2);
    assert_eq!(departures(&file), []);
}

/// GoogleChrome/lighthouse#17051, and its kin.
#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let utf16: Vec<u8> =
        format!("\u{feff}{WHOLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        format!("\u{feff}{WHOLE}").into(),
        WHOLE.replace('\n', "\r\n").into(),
        WHOLE.replace('\n', "\r").into(),
        utf16,
    ];
    for bytes in saved {
        assert_eq!(LlmsTxt::parse(bytes), LlmsTxt::parse(WHOLE));
    }
}

#[test]
fn the_top_of_a_file_may_lack_parts() {
    let top = |text| {
        let file = LlmsTxt::parse(text);
        [file.title, file.summary, file.details]
            .map(|part| part.unwrap_or("-".to_owned()))
            .join("|")
    };
    assert_eq!(top("# T"), "T|-|-");
    assert_eq!(top("# T\nI"), "T|-|I");
    assert_eq!(top("T\n===\n\nI"), "T|-|I");
    assert_eq!(top("# T\n\n> S\n\n## D\n- [a](u)"), "T|S|-");
    assert_eq!(top("# T\n> S\nI\n"), "T|S|I");
    assert_eq!(top("# T\n\nI\n\n> Q"), "T|-|I\n\n> Q");
    assert_eq!(top("#T\n> S"), "T|S|-");
    assert_eq!(top("> Banner\n\n# T\n\n> S"), "T|S|-");
    assert_eq!(top("---\ntitle: X\n---\n# T"), "T|-|-");
    assert_eq!(top(""), "-|-|-");
}

#[test]
fn every_shape_of_item_keeps_its_link() {
    let table = [
        ("* [a](u)", "a|u|", None),
        ("1. [a](u): n", "a|u|n", None),
        ("- [a [b]](u)", "a [b]|u|", None),
        ("- [a](u_(x)): n", "a|u_(x)|n", None),
        ("- [a](u \"t\"): n", "a|u|n", None),
        ("- [a](u):", "a|u|", None),
        ("- **[a](u)**: n", "a|u|n", None),
        ("- [a &amp; b\\-c](u?x=1&amp;y)", "a & b-c|u?x=1&y|", None),
        ("- [a][r]\n\n[r]: u", "a|u|", None),
        ("- [a](u)\n  ---", "a|u|", None),
        ("- [a](u) - n", "a|u|n", Some(NotesWithoutColon)),
        ("- Package: [a](u)", "a|u|", Some(TextBeforeLink)),
        ("- [](u)", "|u|", Some(EmptyLinkText)),
        ("[a](u): n", "a|u|n", Some(LinkOutsideList)),
        ("- Home: https://a.test/", "Home|https://a.test/|", Some(BareUrl)),
        ("- https://a.test/x: n", "https://a.test/x|https://a.test/x|n", Some(BareUrl)),
        ("- [a](/my file.md): n", "a|/my file.md|n", Some(MalformedLink)),
        ("- [a] (https://a.test/): n", "a|https://a.test/|n", Some(MalformedLink)),
        ("- [a](https://a.test/x: n", "a|https://a.test/x|n", Some(MalformedLink)),
        ("    - [a](/u): n", "a|/u|n", Some(MalformedLink)),
    ];
    for (item, link, departure) in table {
        let file = LlmsTxt::parse(format!("# T\n\n## D\n{item}\n"));
        assert_eq!(links(&file), [link], "{item}");
        assert_eq!(departures(&file), Vec::from_iter(departure.map(|kind| (kind, 4))), "{item}");
    }
}

#[test]
fn nested_repeated_and_inline_links_are_all_kept() {
    let file = LlmsTxt::parse(
        "# T\n\nSee [t](t).\n\n## D\n- [a](a): like [b](b)\n  - [c](c)\n\n## D\n- [d](d)\n\n# Footer\n\n[e](e)",
    );
    assert_eq!(links(&file), ["t|t|", "a|a|like [b](b)", "b|b|", "c|c|", "d|d|", "e|e|"]);
    assert_eq!(departures(&file), [(RepeatedSection, 9), (ExtraTitle, 12)]);
}

#[test]
fn examples_and_templates_are_not_links() {
    let file = LlmsTxt::parse(
        "# T\n\nCall https://api.test/v1 for more.\n\n- `https://a.test/x`\n- https://a.test/{id}\n- ![logo](https://a.test/l.png)\n\n\
         ```\n## Not a section\n- [a](/a)\n```\n<!-- see https://a.test/ -->\n",
    );
    assert_eq!((links(&file), file.sections.len()), (vec![], 0));
}

/// AnswerDotAI/llms-txt#16
#[test]
fn prose_in_a_section_is_reported_and_loses_nothing() {
    let file = LlmsTxt::parse("# T\n\n## About\n\nJust words.\n\n## Docs\n- Package: [p](/p.md)\n");
    assert_eq!(departures(&file), [(ProseInSection, 5), (TextBeforeLink, 8)]);
    assert_eq!(links(&file), ["p|/p.md|"]);
}

#[test]
fn each_departure_of_structure_is_placed() {
    let table: [(&str, &[_]); 8] = [
        ("\n## D\n- [a](u)", &[(NoTitle, 2)]),
        ("#\n\nwords", &[(NoTitle, 3)]),
        ("Generated by X\n\n# T", &[(TextBeforeTitle, 1)]),
        ("#T\n\n##D\n\n- [a](u)", &[(HeadingWithoutSpace, 1), (HeadingWithoutSpace, 3)]),
        ("```markdown\n# T\n## D\n- [a](u)\n```\n", &[(FencedFile, 1)]),
        ("# T\n- [a](u)", &[(LinkOutsideSection, 2)]),
        (
            "# T\n## D\n## E\n### F\n- [a](u)\n- words",
            &[(EmptySection, 2), (Subheading, 4), (ItemWithoutLink, 6)],
        ),
        ("# T\n## D\n- [a](u)\n\nAfterword.", &[(ProseInSection, 5)]),
    ];
    for (text, expected) in table {
        assert_eq!(departures(&LlmsTxt::parse(text)), expected, "{text}");
    }
}

#[test]
fn a_summary_of_many_paragraphs_is_one_line() {
    let file = LlmsTxt::parse(format!("# T\n{}", "> a\n>\n".repeat(20_000)));
    assert_eq!(file.summary.unwrap(), vec!["a"; 20_000].join(" "));
}

#[test]
fn an_endless_base_url_is_not_one() {
    let base_url =
        |path: &str| LlmsTxt::parse(format!("# T\nBase URL: https://a.test/{path}")).base_url;
    assert_eq!(base_url("d").as_deref(), Some("https://a.test/d"));
    assert_eq!(base_url(&"d".repeat(3000)), None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_link_points_into_its_line(
        pieces in prop::collection::vec("#{1,3} ?|- |> |\n|\n\n|---|===|```|    |\\[é\\]|\\(/ü\\)|[\\[\\]()*`:é<>!]|https://a\\.test/|a: b", 0..30),
    ) {
        let text = pieces.concat();
        let lines: Vec<&str> = text.split('\n').collect();
        let file = LlmsTxt::parse(&text);
        for link in file.links() {
            prop_assert!(lines[link.line - 1].get(link.columns.clone()).is_some());
        }
        prop_assert!(file.departures.iter().all(|departure| (1..=lines.len()).contains(&departure.line)));
    }
}

#[test]
fn a_url_in_a_table_or_first_on_its_line_is_a_link() {
    let file = LlmsTxt::parse(
        "# T\n\n## Docs\n\n| Page | URL |\n|---|---|\n| Tea | https://a.test/tea | https://a.test/tea.md |\n\
        |Cups|https://a.test/cups|\n| API | `https://a.test/api` or https://a.test/{id} |\n\n\
        https://a.test/a - the first\nhttps://a.test/b: the second\nhttps://a.test/c The third\nhttps://a.test/d is an example.\n",
    );
    let expected = [
        "Tea|https://a.test/tea|",
        "Tea|https://a.test/tea.md|",
        "Cups|https://a.test/cups|",
        "https://a.test/a|https://a.test/a|the first",
        "https://a.test/b|https://a.test/b|the second",
        "https://a.test/c|https://a.test/c|The third",
    ];
    assert_eq!(links(&file), expected);
}
