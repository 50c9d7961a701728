//! llms.txt, the files for its long sections, and llms-full.txt.

mod sections;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use gatepost_page::{as_inline_text, destination};
use gatepost_text::count;
use url::Url;

use self::sections::{Arrangement, Section};
use crate::policy::Llms;
use crate::summary::{Contents, Summary, page_key};

/// With descriptions, these stay within what `check` takes for too long.
const MAX_LINKS: usize = 150;
const MAX_OPTIONAL_LINKS: usize = 30;
/// The smaller ones beyond this go to Optional.
const MAX_SECTIONS: usize = 40;
pub(crate) const FULL: &str = "llms-full.txt";

pub(crate) struct Index<'p> {
    title: String,
    summary: Option<String>,
    arrangement: Arrangement<'p>,
    /// Descriptions that several pages have say nothing of any.
    shared_descriptions: HashSet<&'p str>,
    max_links: usize,
    base: &'p Url,
}

impl<'p> Index<'p> {
    pub(crate) fn of(
        pages: &'p [Summary],
        contents: &Contents,
        settings: &Llms,
        base: &'p Url,
    ) -> Self {
        let home = pages.iter().find(|page| page_key(&page.url) == page_key(base));
        let names = counted(pages.iter().filter_map(|page| page.site_name.as_deref()));
        let common_name = names
            .into_iter()
            .filter(|&(_, times)| times * 2 > pages.len())
            .map(|(name, _)| name)
            .min();
        let title = common_name
            .or(home.map(|home| home.title.as_str()))
            .or(base.host_str())
            .unwrap_or_default();
        let summary = home.and_then(|home| home.description.as_ref().or(home.opening.as_ref()));
        let descriptions = counted(
            pages
                .iter()
                .flat_map(|page| {
                    page.description.iter().chain(
                        page.opening.iter().filter(|&it| page.description.as_ref() != Some(it)),
                    )
                })
                .map(String::as_str),
        );
        let mut index = Self {
            title: as_inline_text(settings.title.as_ref().map_or(title, |title| &title.0)),
            summary: settings
                .summary
                .as_ref()
                .map(|summary| &summary.0)
                .or(summary)
                .map(|it| as_inline_text(it)),
            arrangement: Arrangement::of(pages, contents, settings, base),
            shared_descriptions: descriptions
                .into_iter()
                .filter(|&(_, times)| times > 2)
                .map(|(text, _)| text)
                .collect(),
            max_links: settings.max_links.map_or(MAX_LINKS, usize::from),
            base,
        };
        index.demote_small_sections();
        index
    }

    /// llms.txt, and by name the files that it refers to for the rest. `may_link` says whether there may be one of that name.
    pub(crate) fn texts(
        &self,
        may_link: impl Fn(&str) -> bool,
    ) -> (String, BTreeMap<String, String>) {
        let mut text = format!(
            "# {}\n{}",
            self.title,
            self.summary.as_ref().map(|it| format!("\n> {it}\n")).unwrap_or_default()
        );
        let mut files = BTreeMap::new();
        let mut refer = |name: &str, pages: &[&Summary]| {
            let slug = Vec::from_iter(
                name.split(|c: char| !c.is_ascii_alphanumeric())
                    .filter(|word| !word.is_empty())
                    .take(6),
            )
            .join("-")
            .to_lowercase();
            let mut names = (1..).map(|nth| {
                if nth == 1 && !slug.is_empty() {
                    format!("llms-{slug}.txt")
                } else {
                    format!("llms-{slug}{nth}.txt")
                }
            });
            let file = names
                .find(|file| file != FULL && !files.contains_key(file))
                .filter(|file| may_link(file))?;
            let name = as_inline_text(name);
            let line = format!(
                "- [{name}: all {}]({})\n",
                count(pages.len(), "page"),
                destination(&self.base.join(&file).ok()?)
            );
            files.insert(
                file,
                format!("# {}: {name}\n\n## {name}\n\n{}", self.title, self.lines(pages)),
            );
            Some(line)
        };
        let quota = self.quota();
        for Section { name, pages } in &self.arrangement.sections {
            let all = Vec::from_iter(pages.iter().map(|&(_, page)| page));
            let (shown, rest) = if all.len() <= quota {
                (all, None)
            } else {
                (shallowest(pages, quota - 1), refer(name, &all))
            };
            text += &format!(
                "\n## {}\n\n{}{}",
                as_inline_text(name),
                self.lines(&shown),
                rest.unwrap_or_default()
            );
        }
        let optional = &self.arrangement.optional;
        let mut lines = if optional.len() <= MAX_OPTIONAL_LINKS {
            self.lines(optional)
        } else {
            refer("Other", optional).unwrap_or_else(|| self.lines(&optional[..MAX_OPTIONAL_LINKS]))
        };
        if let Some(url) = self.base.join(FULL).ok().filter(|_| may_link(FULL)) {
            lines +=
                &format!("- [Full text]({}): the pages above in one file\n", destination(&url));
        }
        text.extend((!lines.is_empty()).then(|| format!("\n## Optional\n\n{lines}")));
        (text, files)
    }

    /// The pages of the sections, in order. Those of Optional are there only if it is short enough to be listed.
    pub(crate) fn full_text(&self) -> String {
        let Arrangement { sections, optional } = &self.arrangement;
        let optional = optional.iter().filter(|_| optional.len() <= MAX_OPTIONAL_LINKS);
        let pages = sections
            .iter()
            .flat_map(|section| &section.pages)
            .map(|(_, page)| page)
            .chain(optional);
        let pages =
            pages.map(|page| format!("\n---\n\nSource: <{}>\n\n{}", page.url, page.markdown));
        [format!("# {}\n", self.title)].into_iter().chain(pages).collect()
    }

    fn lines(&self, pages: &[&Summary]) -> String {
        let line = |page: &&Summary| {
            let mut notes =
                page.description.iter().chain(&page.opening).filter(|it| {
                    !self.shared_descriptions.contains(it.as_str()) && **it != page.title
                });
            let notes = notes
                .next()
                .map(|notes| format!(": {}", as_inline_text(notes)))
                .unwrap_or_default();
            format!("- [{}]({}){notes}\n", as_inline_text(&page.title), destination(&page.target))
        };
        pages.iter().map(line).collect()
    }

    /// The most links that a section may have, if all together are to fit.
    fn quota(&self) -> usize {
        let total = |quota: usize| {
            self.arrangement
                .sections
                .iter()
                .map(|section| section.pages.len().min(quota))
                .sum::<usize>()
        };
        let longest =
            self.arrangement.sections.iter().map(|section| section.pages.len()).max().unwrap_or(0);
        (1..=longest.min(self.max_links))
            .rev()
            .find(|&quota| total(quota) <= self.max_links)
            .unwrap_or(1)
    }

    fn demote_small_sections(&mut self) {
        let Arrangement { sections, optional } = &mut self.arrangement;
        let mut by_size = Vec::from_iter(0..sections.len());
        by_size.sort_by_key(|&nth| (nth > 0, Reverse(sections[nth].pages.len())));
        for &nth in by_size.iter().skip(MAX_SECTIONS.min(self.max_links)) {
            optional.extend(sections[nth].pages.drain(..).map(|(_, page)| page));
        }
        sections.retain(|section| !section.pages.is_empty());
    }
}

/// In their own order.
fn shallowest<'p>(pages: &[(usize, &'p Summary)], most: usize) -> Vec<&'p Summary> {
    let mut places = Vec::from_iter(0..pages.len());
    places.sort_by_key(|&nth| pages[nth].0);
    places.truncate(most);
    places.sort_unstable();
    places.into_iter().map(|nth| pages[nth].1).collect()
}

fn counted<'t>(texts: impl Iterator<Item = &'t str>) -> HashMap<&'t str, usize> {
    let mut counts = HashMap::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts
}
