//! Writes llms-full.txt, which holds the pages themselves, or its parts if it would be too large.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use gatepost_page::as_label;
use gatepost_text::count;

use super::file_names::{FileNames, LLMS_FULL_TXT};
use super::index::{IndexWriter, MAX_OPTIONAL_LINKS};
use super::listed_page::ListedPage;

/// Past `max_bytes`, each section gets a file, or several, and llms-full.txt only links to them.
/// A page is never cut, so a file with one long page may still be larger.
pub(super) fn files(
    index: &IndexWriter<'_>,
    max_bytes: Option<NonZeroUsize>,
    names: &mut FileNames<'_>,
) -> BTreeMap<String, String> {
    let (title, layout) = (&index.title, &index.layout);
    let sections = layout.sections.iter().chain(&layout.overflow);
    let sections =
        sections.map(|it| (&*it.name, Vec::from_iter(it.entries.iter().map(|entry| entry.page))));
    // A long Optional is what the owner wants kept out of a model's context.
    let optional = (1..=MAX_OPTIONAL_LINKS)
        .contains(&layout.optional.len())
        .then(|| ("Optional", layout.optional.clone()));
    let sections = Vec::from_iter(sections.chain(optional));
    let mut whole = format!("# {title}\n");
    whole.extend(sections.iter().flat_map(|(_, pages)| pages).map(|page| with_source(page)));
    let split = max_bytes.filter(|max| whole.len() > max.get()).and_then(|max| {
        let (mut files, mut links) = (BTreeMap::new(), String::new());
        for (section, pages) in &sections {
            let name = as_label(section);
            let parts = parts(&format!("# {title}: {name}\n"), pages, max.get());
            let is_one = parts.len() == 1;
            for ((text, pages), number) in parts.into_iter().zip(1..) {
                let part = if is_one { String::new() } else { format!(", part {number}") };
                let file = names.for_section("llms-full", &format!("{section}{part}"))?;
                links += &format!(
                    "- [{name}{part}]({}): {}\n",
                    index.link_to(&file),
                    count(pages, "page")
                );
                files.insert(file, text);
            }
        }
        let summary = "> The full text is split by section.";
        files.insert(
            LLMS_FULL_TXT.to_owned(),
            format!("# {title}\n\n{summary}\n\n## Full text\n\n{links}"),
        );
        Some(files)
    });
    split.unwrap_or_else(|| BTreeMap::from([(LLMS_FULL_TXT.to_owned(), whole)]))
}

/// The texts that `pages` fill, each with the number of its pages.
fn parts(heading: &str, pages: &[&ListedPage<'_>], max_bytes: usize) -> Vec<(String, usize)> {
    let mut parts = Vec::<(String, usize)>::new();
    for text in pages.iter().map(|page| with_source(page)) {
        match parts.last_mut().filter(|(part, _)| part.len() + text.len() <= max_bytes) {
            Some((part, pages)) => {
                *part += &text;
                *pages += 1;
            }
            None => parts.push((format!("{heading}{text}"), 1)),
        }
    }
    parts
}

fn with_source(page: &ListedPage<'_>) -> String {
    format!("\n---\n\nSource: <{}>\n\n{}", page.url, page.summary.markdown)
}
