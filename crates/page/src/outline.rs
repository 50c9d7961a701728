//! The headings of a Markdown text, and the section under each.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::tree::Element;

const MAX_TITLE_BYTES: usize = 1000;

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Heading {
    pub level: usize,
    pub title: String,
    /// In bytes, from the heading to the next of its level or above.
    pub section: Range<usize>,
}

pub(crate) fn parser(markdown: &str) -> Parser<'_> {
    Parser::new_ext(
        gatepost_text::parsable_start(markdown),
        Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS,
    )
}

pub fn headings(markdown: &str) -> Vec<Heading> {
    let (mut headings, mut open, mut is_inside) =
        (Vec::<Heading>::new(), Vec::<usize>::new(), false);
    for (event, range) in parser(markdown).into_offset_iter() {
        match (event, headings.last_mut().filter(|_| is_inside)) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                let start = markdown[..range.start].rfind('\n').map_or(0, |at| at + 1);
                while let Some(ended) = open.pop_if(|nth| headings[*nth].level >= level as usize) {
                    headings[ended].section.end = start;
                }
                open.push(headings.len());
                headings.push(Heading {
                    level: level as usize,
                    title: String::new(),
                    section: start..markdown.len(),
                });
                is_inside = true;
            }
            (Event::End(TagEnd::Heading(_)), _) => is_inside = false,
            (Event::Text(text) | Event::Code(text), Some(heading)) => heading.title.push_str(&text),
            (Event::SoftBreak, Some(heading)) => heading.title.push(' '),
            _ => {}
        }
    }
    headings
}

/// An id in a page's HTML, and the heading that it stands for.
#[derive(Clone, Debug)]
pub struct Anchor {
    pub(crate) id: String,
    pub(crate) title: String,
    /// How many headings before it have the same title.
    pub(crate) repeats: usize,
}

/// In any case, by its title, its anchor, or its parent's title and its own; or else the first that has
/// those words, or any part of them.
pub fn find_section<'a>(
    headings: &'a [Heading],
    anchors: &[Anchor],
    name: &str,
) -> Option<&'a Heading> {
    let (name, wanted) = (name.trim().trim_start_matches(['#', ' ']), words(name));
    let titles = Vec::from_iter(headings.iter().map(|heading| words(&heading.title)));
    let nth_titled = |title: &str, repeats: usize| {
        (0..titles.len()).filter(|&nth| titles[nth] == title).nth(repeats)
    };
    let by_anchor = || {
        let anchor = anchors.iter().find(|anchor| anchor.id == name)?;
        nth_titled(&words(&anchor.title), anchor.repeats)
    };
    // The second `Errors` is `errors-1`.
    let by_number = || {
        name.rsplit_once('-')
            .and_then(|(title, repeats)| nth_titled(&words(title), repeats.parse().ok()?))
    };
    let by_parent = || {
        let mut parents = (0..titles.len())
            .filter_map(|nth| Some((nth, wanted.strip_prefix(titles[nth].trim_end())?)));
        parents.find_map(|(parent, rest)| {
            let mut below = (parent + 1..titles.len())
                .take_while(|&nth| headings[nth].level > headings[parent].level);
            below.find(|&nth| titles[nth] == rest)
        })
    };
    let containing = |part: &str| titles.iter().position(|title| title.contains(part));
    let loosely = || {
        Some(wanted.trim()).filter(|wanted| !wanted.is_empty())?;
        (nth_titled(&wanted, 0).or_else(by_number).or_else(by_parent))
            .or_else(|| containing(&wanted))
            .or_else(|| containing(wanted.trim()))
    };
    let exact = headings.iter().position(|heading| heading.title == name);
    exact.or_else(by_anchor).or_else(loosely).map(|nth| &headings[nth])
}

/// In lower case, each between spaces.
fn words(text: &str) -> String {
    let words =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    format!(" {} ", Vec::from_iter(words).join(" ").to_lowercase())
}

/// A heading's own id, that of a link in it, and that of a section that it opens.
pub(crate) fn anchors(content: &Element<'_>) -> Vec<Anchor> {
    let (mut anchors, mut seen) = (Vec::new(), HashMap::<String, usize>::new());
    let mut wrappers = HashMap::new();
    for element in content.descendants() {
        let first_heading = element.elements().find(|child| child.heading_level().is_some());
        wrappers.extend(first_heading.map(std::ptr::from_ref).zip(element.attribute("id")));
        if element.heading_level().is_some() && element.size.text <= MAX_TITLE_BYTES {
            let title = element.text();
            let repeats =
                *seen.entry(words(&title)).and_modify(|repeats| *repeats += 1).or_default();
            let own = element.descendants().take(4).filter_map(|it| it.attribute("id"));
            let ids = own.chain(wrappers.remove(&std::ptr::from_ref(element)));
            anchors.extend(ids.map(|id| Anchor {
                id: id.to_owned(),
                title: title.clone(),
                repeats,
            }));
        }
    }
    anchors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_runs_to_the_next_heading_of_its_level() {
        let text = "---\ntitle: x\n---\n# A\n## Installing it\n```\n# no\n```\n### `pip`\nb\n\nInstall\n---\nc\n";
        let found = headings(text);
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| &it.title)),
            ["A", "Installing it", "pip", "Install"]
        );
        let section = |name| find_section(&found, &[], name).map(|it| &text[it.section.clone()]);
        assert_eq!(
            section("#installing-it"),
            Some("## Installing it\n```\n# no\n```\n### `pip`\nb\n\n")
        );
        assert_eq!(section("INSTALL"), Some("Install\n---\nc\n"));
        assert_eq!([section("no"), section("?")], [None, None]);
    }
}
