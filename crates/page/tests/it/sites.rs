//! What the Markdown of eight real documentation sites lacks. The HTML is read here with CSS
//! selectors, and not through the crate's own stages, so that a fault in those cannot hide itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use scraper::{ElementRef, Html, Selector};
use walkdir::WalkDir;

use super::pages::shared;
use super::*;

/// Each site, and the element that holds its content.
const ARCHIVES: [(&str, &str); 6] = [
    ("docusaurus", ".theme-doc-markdown"),
    ("mkdocs", "article"),
    ("starlight", "main"),
    ("vitepress", "main"),
    ("hugo", "article"),
    ("mdbook", "main"),
];
/// `.ci/run` unpacks these manuals from their Debian packages into `target/debian-docs`.
const PACKAGES: [(&str, &str); 2] = [("python", "[role=main]"), ("postgresql", "body")];

/// What is not text of the page: icons, copies for screen readers, gutters, language badges,
/// links back from a footnote, and DocBook's navigation. Formulas have their own tests.
const NOT_TEXT: &str = "script, style, svg, noscript, select, .sr-only, .hidden, .linenos, .lang, \
    [aria-hidden=true]:not(p), .katex, mjx-container, .backrefs, .navheader, .navfooter";
const TAB_LABELS: &str = "[role=tab], .tabbed-labels > label, .tabs > label, .book-tabs > label";
/// DocBook gives an admonition a heading, which is no heading of the page.
const ADMONITION_TITLES: &str = ":is(.note, .tip, .warning, .caution, .important) > h3.title";

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
enum Kind {
    Heading,
    CodeBlock,
    TabLabel,
    Paragraph,
    ListItem,
    Cell,
}

struct Selectors {
    not_text: Selector,
    tab_labels: Selector,
    admonition_titles: Selector,
}

/// Letters and digits in lower case, since Markdown adds and escapes punctuation.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// All but spaces of any width, and the marks that the lines of a diff are given.
fn code_signs(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || "+-\u{200B}".contains(c), "")
}

/// Collects the items of `element` in order. A block within a block splits the outer one's text.
fn read(
    element: ElementRef<'_>,
    kind: Option<Kind>,
    by: &Selectors,
    items: &mut Vec<(Option<Kind>, String)>,
) {
    if by.not_text.matches(&element) {
        // What was passed over may have text in the Markdown.
        items.extend((kind > Some(Kind::TabLabel)).then_some((kind, String::new())));
        return;
    }
    let own_kind = match element.value().name() {
        _ if kind.is_some_and(|kind| kind <= Kind::TabLabel) => None,
        _ if by.tab_labels.matches(&element) => Some(Kind::TabLabel),
        _ if by.admonition_titles.matches(&element) => Some(Kind::Paragraph),
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Some(Kind::Heading),
        "pre" => Some(Kind::CodeBlock),
        "p" | "summary" | "figcaption" => Some(Kind::Paragraph),
        "li" | "dt" | "dd" => Some(Kind::ListItem),
        "td" | "th" => Some(Kind::Cell),
        "div" | "figure" => kind,
        _ => None,
    };
    items.extend(own_kind.map(|kind| (Some(kind), String::new())));
    for child in element.children() {
        match (ElementRef::wrap(child), child.value().as_text(), items.last_mut()) {
            (Some(child), ..) => read(child, own_kind.or(kind), by, items),
            (_, Some(text), Some((_, item))) => item.push_str(text),
            _ => {}
        }
    }
    items.extend(own_kind.map(|_| (kind, String::new())));
}

/// A Markdown text, as a reader of Markdown understands it.
#[derive(Default)]
struct Rendered {
    letters: String,
    headings: Vec<String>,
    code: Vec<String>,
    bold: Vec<String>,
}

impl Rendered {
    fn of(markdown: &str) -> Self {
        let (mut rendered, mut text, mut starts) = (Self::default(), String::new(), Vec::new());
        let mut in_images = 0;
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES) {
            match event {
                Event::Start(tag) => {
                    in_images += usize::from(matches!(tag, Tag::Image { .. }));
                    if let Tag::FootnoteDefinition(label) = tag {
                        text.push_str(&label);
                    }
                    starts.push(text.len());
                }
                Event::End(tag) => match (tag, &text[starts.pop().unwrap()..]) {
                    (TagEnd::Heading(_), inside) => rendered.headings.push(letters(inside)),
                    (TagEnd::CodeBlock, inside) => rendered.code.push(code_signs(inside)),
                    (TagEnd::Strong, inside) => rendered.bold.push(letters(inside)),
                    (TagEnd::Image, _) => in_images -= 1,
                    _ => {}
                },
                Event::Code(code) => {
                    rendered.code.push(code_signs(&code));
                    text.push_str(&code);
                }
                Event::FootnoteReference(label) => text.push_str(label.split('-').next().unwrap()),
                Event::Text(words) if in_images == 0 => text.push_str(&words),
                _ => {}
            }
        }
        Self { letters: letters(&text), ..rendered }
    }

    /// Each part of the Markdown stands for one item at most, and text must keep its order.
    fn take(&mut self, kind: Kind, text: &str, position: &mut usize) -> bool {
        let (list, wanted) = match kind {
            Kind::Heading => (&mut self.headings, letters(text)),
            Kind::CodeBlock => (&mut self.code, code_signs(text)),
            Kind::TabLabel => (&mut self.bold, letters(text)),
            _ => {
                let wanted = letters(text);
                let found = self.letters[*position..].find(&wanted);
                return found.inspect(|at| *position += at + wanted.len()).is_some();
            }
        };
        list.iter().position(|it| *it == wanted).map(|nth| list.remove(nth)).is_some()
    }
}

#[derive(Default)]
struct Tally {
    pages: usize,
    /// For each kind, how many items there are and how many are lost.
    items: BTreeMap<Kind, [usize; 2]>,
    /// Each page that loses anything, with what it loses.
    losses: Vec<(String, Vec<(Kind, String)>)>,
}

impl Tally {
    fn of(site: &Path, content: &str) -> Self {
        let [content, not_text, tab_labels, admonition_titles] =
            [content, NOT_TEXT, TAB_LABELS, ADMONITION_TITLES]
                .map(|it| Selector::parse(it).unwrap());
        let selectors = Selectors { not_text, tab_labels, admonition_titles };
        let mut tally = Self::default();
        let files =
            WalkDir::new(site).sort_by_file_name().into_iter().map(|it| it.unwrap().into_path());
        for path in files.filter(|path| path.extension().is_some_and(|it| it == "html")) {
            let name = path.strip_prefix(site).unwrap().display().to_string();
            tally.add_page(name, &std::fs::read_to_string(&path).unwrap(), &content, &selectors);
        }
        tally
    }

    fn add_page(&mut self, name: String, html: &str, content: &Selector, by: &Selectors) {
        let url = format!("https://site.test/{name}").parse().unwrap();
        let markdown = Document::parse(html, &url).unwrap().to_markdown(Coverage::MainContent);
        let (source, mut items) = (Html::parse_document(html), Vec::new());
        source.select(content).take(1).for_each(|it| read(it, None, by, &mut items));
        let (mut rendered, mut position, mut lost) = (Rendered::of(&markdown), 0, Vec::new());
        for (kind, text) in items {
            let Some(kind) = kind.filter(|_| text.contains(char::is_alphanumeric)) else {
                continue;
            };
            let is_kept = rendered.take(kind, &text, &mut position);
            let [all, missing] = self.items.entry(kind).or_default();
            (*all, *missing) = (*all + 1, *missing + usize::from(!is_kept));
            lost.extend((!is_kept).then(|| (kind, text.trim().chars().take(60).collect())));
        }
        self.pages += 1;
        self.losses.extend((!lost.is_empty()).then_some((name, lost)));
    }

    /// Prints its counts and its worst pages, and gives whether it is good enough.
    fn report(mut self, site: &str) -> bool {
        let counts = self.items.iter().map(|(kind, [all, lost])| format!("{kind:?} {lost}/{all}"));
        println!("{site}, {} pages, lost: {}", self.pages, Vec::from_iter(counts).join(", "));
        self.losses
            .sort_by_key(|(_, lost)| (lost.iter().map(|it| it.0).min(), usize::MAX - lost.len()));
        for (page, lost) in self.losses.iter().take(5) {
            println!("    {page}: {} such as {:?}", lost.len(), &lost[..lost.len().min(3)]);
        }
        let sum = |kinds: &[Kind], column: usize| -> usize {
            kinds.iter().filter_map(|kind| self.items.get(kind)).map(|it| it[column]).sum()
        };
        let text = [Kind::Paragraph, Kind::ListItem, Kind::Cell];
        sum(&[Kind::Heading, Kind::CodeBlock, Kind::TabLabel], 1) == 0
            && sum(&text, 1) * 1000 < sum(&text, 0)
    }
}

fn assert_faithful(sites: impl IntoIterator<Item = (&'static str, PathBuf, &'static str)>) {
    let reports = sites
        .into_iter()
        .map(|(name, folder, content)| (name, Tally::of(&folder, content).report(name)));
    let failed = Vec::from_iter(reports.filter(|(_, is_good)| !is_good).map(|(name, _)| name));
    assert!(failed.is_empty(), "{failed:?} lose too much");
}

#[test]
#[ignore = "needs ../shared and tar"]
fn six_generators_sites_lose_no_heading_code_or_tab_and_hardly_any_text() {
    let folder = tempfile::tempdir().unwrap();
    assert_faithful(ARCHIVES.map(|(name, content)| {
        let mut tar = Command::new("tar");
        tar.arg("-xf").arg(shared(&format!("sites/{name}.tar.xz"))).arg("-C").arg(folder.path());
        assert!(tar.status().unwrap().success());
        (name, folder.path().join(name), content)
    }));
}

#[test]
#[ignore = "needs two Debian packages, which .ci/run unpacks"]
fn pythons_and_postgresqls_manuals_lose_no_heading_or_code_and_hardly_any_text() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/debian-docs");
    assert_faithful(PACKAGES.map(|(name, content)| (name, docs.join(name), content)));
}

#[test]
fn the_measure_sees_each_kind_of_loss() {
    let html =
        "<main><h1>Title</h1><p>One<div hidden><h2>Two</h2><pre>3</pre><p>Four<ul><li>Five</ul>
        <table><td>Six</table><b role=tab>Seven</b></div></main>";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("page.html"), html).unwrap();
    let tally = Tally::of(folder.path(), "main");
    assert_eq!(Vec::from_iter(tally.items.values().map(|[_, lost]| *lost)), [1; 6]);
    assert!(!tally.report("made up"));
}
