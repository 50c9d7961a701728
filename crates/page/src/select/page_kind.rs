//! Classifies a page, since what is boilerplate beside an article is content in a forum or a listing.

use url::Position;

use crate::Head;
use crate::head::has_type;
use crate::tree::{Element, is_any};

/// Words in `<meta name="generator">`.
#[rustfmt::skip]
const DOCS_GENERATORS: &[&str] = &[
    "antora", "asciidoc", "asciidoctor", "docbook", "docfx", "documenter", "docusaurus", "docutils",
    "doxygen", "gitbook", "gtk", "haddock", "jazzy", "pkgdown", "typedoc", "javadoc", "makeinfo", "mintlify", "mkdocs", "pandoc", "pdoc", "quarto",
    "rustdoc", "sphinx", "starlight", "texi2any", "vitepress", "vuepress", "zensical",
];
const FORUM_GENERATORS: &[&str] = &["discourse", "flarum", "mybb", "nodebb", "phpbb", "vbulletin"];
/// Parts of a host name or a path.
const DOCS_URL_PARTS: &[&str] =
    &["doc", "docs", "documentation", "manual", "readthedocs", "reference"];
#[rustfmt::skip]
const FORUM_URL_PARTS: &[&str] = &[
    "comments", "discussion", "discussions", "forum", "forums", "issues", "questions", "showthread",
    "thread", "threads", "viewtopic",
];
const MIN_CODE_SPANS: usize = 5;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum PageKind {
    /// Documentation, such as a manual. Its main element is nearly all content, so little is
    /// dropped.
    Docs,
    /// A thread, whose replies are its content.
    Discussion,
    /// It declares itself an article or a blog post.
    Article,
    /// One thing that is for sale.
    Product,
    Other,
}

impl PageKind {
    pub(super) fn of(body: &Element<'_>, head: &Head) -> Self {
        let made_by =
            || head.meta("generator").flat_map(|it| it.split(|c: char| !c.is_alphanumeric()));
        let is_made_by = |generators: &[&str]| made_by().any(|word| is_any(word, generators));
        let url = &head.base[Position::BeforeHost..Position::AfterPath];
        let is_at = |names: &[&str]| url.split(['.', '/']).any(|part| is_any(part, names));
        let describes = |types: &[&str]| head.objects().any(|object| has_type(object, types));
        let is_product = describes(&["Product", "ProductGroup"])
            || head.meta("og:type").any(|it| it.ends_with("product"));
        if is_made_by(DOCS_GENERATORS) {
            Self::Docs
        } else if describes(&["DiscussionForumPosting", "QAPage"])
            || is_made_by(FORUM_GENERATORS)
            || is_at(FORUM_URL_PARTS) && !is_at(DOCS_URL_PARTS)
        {
            Self::Discussion
        } else if is_at(DOCS_URL_PARTS) || has_permalinks(body) {
            Self::Docs
        } else if describes(&["Article", "BlogPosting", "NewsArticle"]) {
            Self::Article
        } else if is_about_code(body) {
            Self::Docs
        } else if is_product && !describes(&["Review"]) {
            Self::Product
        } else {
            Self::Other
        }
    }
}

/// Whether the page names many pieces of code, as a reference does.
fn is_about_code(body: &Element<'_>) -> bool {
    let mut names = body.descendants().filter(|it| matches!(it.name, "code" | "tt" | "var"));
    names.nth(MIN_CODE_SPANS - 1).is_some()
}

/// Generators of documentation give each heading a link to itself.
fn has_permalinks(body: &Element<'_>) -> bool {
    let headings = body.descendants_within(|it| it.stats.headings > 0).filter(|it| it.is_heading());
    let is_permalink = |it: &Element<'_>| {
        it.fragment().is_some_and(|id| !id.is_empty()) && !it.has_attribute("data-toggle")
    };
    let linked = headings.filter(|heading| heading.elements().any(is_permalink)).count();
    linked > 0 && linked * 3 >= body.stats.headings
}
