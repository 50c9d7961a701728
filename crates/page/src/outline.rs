//! The headings of a Markdown text, and the section under each.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Heading {
    pub level: usize,
    pub title: String,
    /// In bytes, from the heading to the next of its level or above.
    pub section: Range<usize>,
}

pub(crate) fn parser(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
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

/// By its title or its anchor, in any case; or else the first that has those words; or any part of them.
pub fn find_section<'a>(headings: &'a [Heading], name: &str) -> Option<&'a Heading> {
    let words = |text: &str| {
        let words =
            text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        format!(" {} ", Vec::from_iter(words).join(" ").to_lowercase())
    };
    let wanted = words(name);
    let first = |is_it: &dyn Fn(&str) -> bool| {
        headings.iter().find(|heading| is_it(&words(&heading.title)))
    };
    let exact = headings.iter().find(|heading| heading.title == name.trim());
    exact.or_else(|| {
        Some(wanted.trim()).filter(|wanted| !wanted.is_empty())?;
        first(&|title| title == wanted)
            .or_else(|| first(&|title| title.contains(&wanted)))
            .or_else(|| first(&|title| title.contains(wanted.trim())))
    })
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
        let section = |name| find_section(&found, name).map(|it| &text[it.section.clone()]);
        assert_eq!(
            section("#installing-it"),
            Some("## Installing it\n```\n# no\n```\n### `pip`\nb\n\n")
        );
        assert_eq!(section("INSTALL"), Some("Install\n---\nc\n"));
        assert_eq!([section("no"), section("?")], [None, None]);
    }
}
