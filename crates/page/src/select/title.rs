//! Finds the heading that names the page. Sites also give an `h1` to a logo, or to a story in a feed.

use std::collections::HashSet;

use ego_tree::NodeId;

use crate::Head;
use crate::tree::{Element, Mark, Node, Prune};

const MAX_TITLE_BYTES: usize = 500;
const SITE_NAME_WORDS: &[&str] = &["brand", "logo", "menu", "navbar", "site"];
/// These separate a page's name from the site's in a `title` element.
const SEPARATORS: [&str; 7] = [" | ", " - ", " – ", " — ", " · ", " • ", " :: "];
/// A heading below `h1` is the title only if it is at least this similar to the `title` element.
const MIN_SIMILARITY: f64 = 0.8;
/// What a heading's similarity gains for being an `h1` or in the content, and loses for being a link.
const H1_BONUS: f64 = 0.7;
const CONTENT_BONUS: f64 = 0.3;
const LINK_PENALTY: f64 = 0.35;

/// Marks the title, and removes the headings before it that only name the site.
pub(super) fn mark(body: &mut Element<'_>, head: &Head) {
    let stated = [head.title.as_str()].into_iter().chain(head.meta("og:title").take(1));
    let stated = stated.filter(|it| it.len() <= MAX_TITLE_BYTES).map(str::to_lowercase);
    let mut search = Search { stated: stated.collect(), ..Search::default() };
    search.visit(body, false);
    let styled = (search.similarity < MIN_SIMILARITY).then(|| search.styled_title(body)).flatten();
    let Some(title) = styled.or(search.best.map(|(_, key)| key)).or(search.home_title) else {
        return;
    };
    search.site_names.remove(&title);
    body.rewrite_where(&|it| it.stats.headings > 0 || styled.is_some(), &mut |element| {
        if element.key() == Some(title) {
            make_title(element);
        }
    });
    if !search.site_names.is_empty() {
        body.prune(&mut |it| match it.key() {
            Some(key) if search.site_names.contains(&key) => Prune::Drop,
            _ if it.stats.h1s == 0 => Prune::Keep,
            _ => Prune::LookInside,
        });
    }
}

fn make_title(element: &mut Element<'_>) {
    if element.is_heading() {
        element.mark = Some(Mark::Title);
    } else {
        let end = element.children.iter().position(is_block).unwrap_or(element.children.len());
        let mut heading = Element::new("h1", element.children.drain(..end).collect());
        heading.mark = Some(Mark::Title);
        heading.measure();
        element.children.insert(0, heading.into());
    }
    element.measure();
}

fn is_block(node: &Node<'_>) -> bool {
    node.as_element().is_some_and(|it| it.stats.blocks > 0)
}

#[derive(Default)]
struct Search {
    /// The titles that the head states, in lower case.
    stated: Vec<String>,
    /// The highest score so far, and the similarity of that heading.
    best: Option<(f64, NodeId)>,
    similarity: f64,
    /// The site's name is the title of a page that has no other, unless it is a link.
    home_title: Option<NodeId>,
    site_names: HashSet<NodeId>,
}

impl Search {
    fn visit(&mut self, parent: &Element<'_>, is_in_content: bool) {
        let is_navigation = |it: &Element<'_>| {
            matches!(it.name, "nav" | "footer" | "dialog") || it.has_role(&["navigation", "dialog"])
        };
        for child in parent.elements().filter(|it| it.stats.headings > 0 && !is_navigation(it)) {
            if !child.is_heading() {
                self.visit(child, is_in_content || child.is_main() || child.name == "article");
            } else if let Some(key) = child.key().filter(|_| child.stats.text <= MAX_TITLE_BYTES) {
                self.consider(child, key, is_in_content);
            }
        }
    }

    fn consider(&mut self, heading: &Element<'_>, key: NodeId, is_in_content: bool) {
        let (text, is_h1) = (heading.text().to_lowercase(), heading.name == "h1");
        let similarity = self.stated.iter().map(|it| similarity(&text, it)).fold(0.0, f64::max);
        let is_link = heading.descendants().any(Element::leads_away);
        let names_the_site = heading.has_class_word(SITE_NAME_WORDS) && similarity < MIN_SIMILARITY
            || self.stated.iter().any(|title| is_site_name(&text, title))
                && (is_link || similarity < 1.0);
        if names_the_site && !is_in_content {
            let may_be_title = is_h1 && !is_link && !heading.has_class_word(SITE_NAME_WORDS);
            self.home_title = self.home_title.or(may_be_title.then_some(key));
            self.site_names.extend((is_h1 && self.best.is_none()).then_some(key));
        } else if is_h1 || similarity > MIN_SIMILARITY {
            let score =
                similarity + H1_BONUS * f64::from(is_h1) + CONTENT_BONUS * f64::from(is_in_content)
                    - LINK_PENALTY * f64::from(is_h1 && is_link);
            if self.best.is_none_or(|(best, _)| score > best) {
                (self.best, self.similarity) = (Some((score, key)), similarity);
            }
        }
    }

    /// Finds a block that is only styled as the title, as Doxygen's is.
    fn styled_title(&self, body: &Element<'_>) -> Option<NodeId> {
        let is_stated =
            |text: String| self.stated.iter().any(|it| similarity(&text, it) > MIN_SIMILARITY);
        let text = |node: &Node<'_>| match node {
            Node::Text(text) => text.to_string(),
            Node::Element(it) => it.text(),
        };
        let own_text = |block: &Element<'_>| {
            String::from_iter(block.children.iter().take_while(|it| !is_block(it)).map(text))
        };
        let is_title = |it: &&Element<'_>| {
            it.is_block()
                && it.stats.blocks <= 2
                && it.stats.headings == 0
                && it.has_own_text()
                && it.stats.text <= MAX_TITLE_BYTES
                && it.has_class(&["title"])
                && is_stated(own_text(it).to_lowercase())
        };
        body.descendants().find(is_title)?.key()
    }
}

/// Whether `title` ends in `text`, as its last part of several.
pub(super) fn is_site_name(text: &str, title: &str) -> bool {
    title.strip_suffix(text).is_some_and(|rest| SEPARATORS.iter().any(|it| rest.ends_with(it)))
}

/// The share of their words that the two have in common, from 0 to 1. A `title` element may end
/// with the site's name, which does not count.
fn similarity(heading: &str, title: &str) -> f64 {
    fn words(text: &str) -> HashSet<&str> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
    }
    let own_name =
        SEPARATORS.iter().fold(title, |name, mark| name.split(mark).next().unwrap_or(name));
    let of_heading = words(heading);
    let share = |other: HashSet<&str>| {
        2.0 * of_heading.intersection(&other).count() as f64
            / (of_heading.len() + other.len()).max(1) as f64
    };
    let before_colon = own_name.rsplit_once(": ").map_or(own_name, |(name, _)| name);
    [title, own_name, before_colon].map(|name| share(words(name))).into_iter().fold(0.0, f64::max)
}
