//! Writes the llms.txt of each edition, a file for each section that is too long for it, and
//! llms-full.txt.

mod file_names;
mod full_text;
mod index;
mod layout;
mod listed_page;
mod sections;

use std::collections::BTreeMap;

use url::Url;

pub(crate) use self::file_names::FileAccess;
use self::file_names::{FileNames, LLMS_FULL_TXT};
use self::index::{IndexWriter, OptionalLink};
use self::layout::Layout;
use self::listed_page::{ListedPage, home_of, majority};
use crate::editions::{Edition, Editions, MAIN};
use crate::navigation::SiteMenu;
use crate::pages::SitePage;
use crate::policy::LlmsSettings;

pub(crate) struct Site<'s> {
    pub base: &'s Url,
    pub pages: &'s [SitePage],
    pub menus: &'s [SiteMenu],
    pub editions: &'s Editions,
    pub settings: &'s LlmsSettings,
}

#[derive(Default)]
pub(crate) struct LlmsFiles {
    /// The text of each file, by its path below the site's base. The owner's files are among them.
    pub files: BTreeMap<String, String>,
    /// Each page whose text another has too, with that other.
    pub duplicates: Vec<(usize, usize)>,
    /// The editions besides the main one, by their llms.txt.
    pub editions: BTreeMap<String, String>,
}

impl Site<'_> {
    /// The name of the llms.txt that lists a page.
    pub(crate) fn index_of(&self, page: usize) -> String {
        self.editions.all[self.editions.of_page[page]].index_name()
    }

    pub(crate) fn llms_files(&self, access: &dyn Fn(&str) -> FileAccess) -> LlmsFiles {
        let (pages, all) = (self.pages_by_edition(), &self.editions.all);
        let mut menus = vec![Vec::new(); all.len()];
        self.menus.iter().for_each(|menu| menus[self.editions.of_page[menu.source]].push(menu));
        let mut names = FileNames::new(all.iter().map(Edition::index_name), access);
        let (site_title, mut written) = (self.title(&pages[MAIN]), LlmsFiles::default());
        let site_home = home_of(&pages[MAIN]);
        // Each edition is written before its parent, which links to it.
        let mut links_to_editions = Vec::from_iter(all.iter().map(|_| Vec::new()));
        for (nth, edition) in all.iter().enumerate().rev() {
            let (name, mut more) =
                (edition.index_name(), std::mem::take(&mut links_to_editions[nth]));
            more.reverse();
            let lineage =
                Vec::from_iter(self.editions.lineage(nth).iter().map(|it| &*it.name)).join(", ");
            if pages[nth].is_empty() && more.is_empty() {
                continue;
            }
            let mut layout = Layout::new(&pages[nth], &menus[nth], self.settings);
            written.duplicates.append(&mut layout.duplicates);
            let title =
                if nth == MAIN { site_title.clone() } else { format!("{site_title} ({lineage})") };
            let stated =
                self.settings.summary.as_ref().filter(|_| nth == MAIN || !edition.is_translation);
            let home = home_of(&pages[nth]).or(site_home);
            let summary = stated.map(|it| &*it.0).or_else(|| home?.summary.descriptions().next());
            let writer = IndexWriter::new(&title, summary, layout, self.settings, self.base);
            let stem = edition.index_stem();
            if nth == MAIN && access(LLMS_FULL_TXT) != FileAccess::Closed {
                let parts = full_text::files(&writer, self.settings.max_full_bytes, &mut names);
                more.insert(0, OptionalLink::to_full_text(parts.len() > 1));
                written.files.extend(parts);
            }
            let mut files = writer.files(&stem, &more, &mut names);
            let index_access = access(&name);
            // The files of sections are of use only to our own llms.txt.
            files.retain(|file, _| *file == name || index_access != FileAccess::Owned);
            written.files.extend(files);
            if nth != MAIN {
                written.editions.insert(name.clone(), lineage);
                let link = OptionalLink::to_edition(edition, name.clone(), pages[nth].len());
                links_to_editions[edition.parent]
                    .extend((index_access != FileAccess::Closed).then_some(link));
            }
        }
        written
    }

    fn pages_by_edition(&self) -> Vec<Vec<ListedPage<'_>>> {
        let mut by_edition = Vec::from_iter(self.editions.all.iter().map(|_| Vec::new()));
        for (id, (page, &edition)) in self.pages.iter().zip(&self.editions.of_page).enumerate() {
            let Ok(summary) = &page.summary else { continue };
            let path = self.editions.path_in_edition(id, page.segments(self.base));
            let language = page.marks.language.as_deref();
            by_edition[edition].push(ListedPage { id, url: &page.url, path, language, summary });
        }
        by_edition
    }

    fn title(&self, pages: &[ListedPage<'_>]) -> String {
        let title = (self.settings.title.as_ref().map(|title| title.0.as_str()))
            .or(majority(pages, |page| page.summary.site_name.as_deref()))
            .or(home_of(pages).map(|home| home.summary.title.as_str()))
            .or(self.base.host_str());
        title.unwrap_or_default().to_owned()
    }
}
