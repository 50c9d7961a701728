//! The posts of a discussion. Each keeps its author, its date and what it says, and loses the
//! statistics and buttons that forum software repeats around every one.

use std::collections::{HashMap, HashSet};

use ego_tree::NodeId;

use super::sweep::is_essential;
use crate::tree::{Element, Node};

/// The messages of a thread have at least this share of its page's prose.
const MIN_SHARE_OF_MESSAGES: f64 = 0.5;
const MAX_BYLINE_BYTES: usize = 60;
const AUTHOR_WORDS: &[&str] = &["author", "creator", "poster", "username"];
const DATE_WORDS: &[&str] = &["date", "datetime", "postdate", "relativetime", "time"];

pub(super) fn trim(thread: &mut Element<'_>) {
    let messages = Messages::of(thread);
    if !messages.0.is_empty() {
        messages.trim_posts(thread);
    }
}

/// The elements that hold what the posts say.
struct Messages(HashSet<NodeId>);

/// The outermost elements of one class.
#[derive(Default)]
struct Group {
    keys: Vec<NodeId>,
    prose: usize,
    text: usize,
}

impl Messages {
    /// The messages are the elements of the class that has most of the prose in the least text.
    fn of(thread: &Element<'_>) -> Self {
        let mut groups = HashMap::new();
        group_by_class(thread, &mut Vec::new(), &mut groups);
        groups.retain(|_, it| {
            it.keys.len() > 1 && it.prose as f64 > MIN_SHARE_OF_MESSAGES * thread.stats.prose as f64
        });
        let smallest = groups.into_iter().min_by_key(|(class, it)| (it.text, *class));
        Self(smallest.into_iter().flat_map(|(_, it)| it.keys).collect())
    }

    fn contains(&self, element: &Element<'_>) -> bool {
        element.key().is_some_and(|key| self.0.contains(&key))
    }

    /// Returns how many messages `element` holds. A post is the largest element that holds one.
    fn trim_posts(&self, element: &mut Element<'_>) -> usize {
        if self.contains(element) {
            return 1;
        }
        let counts = Vec::from_iter(element.elements_mut().map(|it| self.trim_posts(it)));
        let total = counts.iter().sum();
        if total > 1 {
            let posts = element.elements_mut().zip(counts).filter(|(_, count)| *count == 1);
            posts.for_each(|(post, _)| self.trim_post(post));
        }
        element.measure();
        total
    }

    /// An element without an author and a date is not a post, and stays whole.
    fn trim_post(&self, post: &mut Element<'_>) {
        let Some(byline) = self.byline(post) else { return };
        let is_content = |it: &Element<'_>| {
            self.contains(it) || it.stats.blocks <= 1 && (it.stats.prose > 0 || is_essential(it))
        };
        let content = HashSet::from_iter(post.outermost(is_content).filter_map(Element::key));
        keep_only(post, &content);
        post.children.insert(0, Element::new("p", vec![Node::text(byline)]).into());
        post.measure();
    }

    fn byline(&self, post: &Element<'_>) -> Option<String> {
        let is_short = |it: &&Element<'_>| {
            (1..=MAX_BYLINE_BYTES).contains(&it.stats.text)
                && it.stats.blocks <= 1
                && !self.contains(it)
        };
        let parts =
            Vec::from_iter(post.descendants_within(|it| !self.contains(it)).filter(is_short));
        let find = |is_wanted: &dyn Fn(&Element<'_>) -> bool| {
            parts.iter().find(|it| is_wanted(it)).map(|it| it.text())
        };
        let date = find(&|it| it.name == "time" || it.has_class_word(DATE_WORDS))
            .or_else(|| find(&|it| has_year(&it.text())))?;
        let is_name = |it: &Element<'_>| {
            it.stats.text > 1 && it.text().contains(char::is_alphabetic) && it.text() != date
        };
        let is_author = |it: &Element<'_>| {
            it.attribute("itemprop") == Some("name") || it.has_class_word(AUTHOR_WORDS)
        };
        let author = find(&|it| is_name(it) && is_author(it))
            .or_else(|| find(&|it| matches!(it.name, "a" | "b" | "strong") && is_name(it)))?;
        Some(format!("{author}, {date}:"))
    }
}

fn group_by_class<'h>(
    parent: &Element<'h>,
    open: &mut Vec<&'h str>,
    groups: &mut HashMap<&'h str, Group>,
) {
    for child in parent.elements().filter(|it| it.stats.blocks > 0 && it.stats.text > 0) {
        let class = child.attribute("itemprop").into_iter().chain(child.classes()).next();
        let class = class.filter(|it| child.name != "p" && !open.contains(it));
        if let Some(class) = class {
            let group = groups.entry(class).or_default();
            group.keys.extend(child.key());
            group.prose += child.stats.prose;
            group.text += child.stats.text;
            open.push(class);
        }
        group_by_class(child, open, groups);
        open.truncate(open.len() - usize::from(class.is_some()));
    }
}

fn has_year(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_digit()).any(|it| it.len() == 4 && it.starts_with("20"))
}

/// Returns whether anything is left of `element`.
fn keep_only(element: &mut Element<'_>, kept: &HashSet<NodeId>) -> bool {
    if element.key().is_some_and(|key| kept.contains(&key)) {
        return true;
    }
    element.children.retain_mut(|it| it.as_element_mut().is_some_and(|it| keep_only(it, kept)));
    element.measure();
    element.stats.text > 0
}
