//! Sorts a site's pages into editions. An *edition* is the site in one language and one version,
//! and each gets an llms.txt of its own.
//!
//! The search goes down the folders. Where some subfolders are languages or versions, one of them,
//! or the pages beside them, is the default and stays in the edition. Each of the others starts a
//! new edition, which is searched in turn.

mod languages;
mod level;
mod versions;

use std::collections::HashSet;

use gatepost_site::language_tag;
use url::Url;

use self::level::{Displaced, Level, Member, Variants};
use crate::pages::SitePage;
use crate::policy::LlmsSettings;

/// Languages and versions are looked for in folders down to this depth.
const MAX_DEPTH: usize = 4;
/// The index of the edition that the site's own llms.txt lists.
pub(crate) const MAIN: usize = 0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Edition {
    /// The edition whose llms.txt links to this one's.
    pub parent: usize,
    /// The folder that holds its pages, as segments below the site's base.
    pub folder: Vec<String>,
    /// It is set if the folder also holds the parent, whose `llms.txt` takes the usual name.
    pub file_suffix: Option<String>,
    /// How it differs from its parent, such as `French` or `version 1.0`.
    pub name: String,
    pub is_translation: bool,
}

pub(crate) struct Editions {
    /// Each comes after its parent.
    pub all: Vec<Edition>,
    /// The edition of each page.
    pub of_page: Vec<usize>,
    /// Says which of the policy's choices match no folder.
    pub notes: Vec<String>,
    /// For each page, a bit for each segment of its path that names a language or a version.
    variant_segments: Vec<u8>,
}

impl Editions {
    pub(crate) fn of(pages: &[SitePage], base: &Url, settings: &LlmsSettings) -> Self {
        let paths = Vec::from_iter(pages.iter().map(|page| page.segments(base)));
        let members = pages.iter().zip(&paths).enumerate();
        let members =
            Vec::from_iter(members.map(|(index, (page, path))| Member { index, page, path }));
        let wanted_language = settings.language.as_ref().map(|it| language_tag(&it.0));
        let mut search = Search {
            base,
            settings,
            wanted_language: wanted_language.as_deref(),
            found: Self {
                all: vec![Edition::default()],
                of_page: vec![MAIN; pages.len()],
                notes: Vec::new(),
                variant_segments: vec![0; pages.len()],
            },
            used_choices: HashSet::new(),
        };
        search.visit(members.clone(), &[], MAIN, None);
        search.separate_languages_beside(members);
        search.found.name_components();
        for (key, choice) in [("language", &settings.language), ("version", &settings.version)] {
            if let Some(choice) = choice.as_ref().filter(|_| !search.used_choices.contains(key)) {
                search.found.notes.push(format!(
                    "llms.{key} is {:?}, but the site has no such {key} to choose; llms.{key}-folders can name its folder",
                    choice.0
                ));
            }
        }
        search.found
    }

    /// Where several parts of a site have versions of their own, each version's name gets its part's.
    fn name_components(&mut self) {
        let part_of = |it: &Edition| {
            let is_version_folder = !it.is_translation && it.file_suffix.is_none();
            it.folder.iter().nth_back(1).filter(|_| is_version_folder).cloned()
        };
        if HashSet::<String>::from_iter(self.all.iter().filter_map(part_of)).len() > 1 {
            self.all
                .iter_mut()
                .for_each(|it| it.name.extend(part_of(it).map(|part| format!(" of {part}"))));
        }
    }

    /// A page's segments, without those that only name its language, its version or its edition's folder.
    pub(crate) fn path_in_edition(&self, page: usize, segments: Vec<String>) -> Vec<String> {
        let is_variant =
            |depth: usize| depth < MAX_DEPTH && self.variant_segments[page] >> depth & 1 == 1;
        let below =
            segments.into_iter().enumerate().skip(self.all[self.of_page[page]].folder.len());
        below.filter(|(depth, _)| !is_variant(*depth)).map(|(_, name)| name).collect()
    }

    /// The edition, and those that it lies in, the main one aside. The outermost comes first.
    pub(crate) fn lineage(&self, edition: usize) -> Vec<&Edition> {
        let upwards = std::iter::successors(Some(edition), |&it| Some(self.all[it].parent));
        let mut lineage =
            Vec::from_iter(upwards.take_while(|&it| it != MAIN).map(|it| &self.all[it]));
        lineage.reverse();
        lineage
    }
}

impl Edition {
    /// The path of its llms.txt below the site's base.
    pub(crate) fn index_name(&self) -> String {
        self.index_stem() + ".txt"
    }

    /// The path of its llms.txt without `.txt`, which the files of its sections begin with.
    pub(crate) fn index_stem(&self) -> String {
        let folder = String::from_iter(self.folder.iter().flat_map(|name| [name, "/"]));
        match &self.file_suffix {
            Some(suffix) => format!("{folder}llms-{suffix}"),
            None => format!("{folder}llms"),
        }
    }
}

struct Search<'s> {
    base: &'s Url,
    settings: &'s LlmsSettings,
    /// The policy's `llms.language`, as a language tag.
    wanted_language: Option<&'s str>,
    found: Editions,
    /// The keys of the policy whose value has matched.
    used_choices: HashSet<&'static str>,
}

impl Search<'_> {
    /// Sorts `members`, which are the pages of `edition` in `folder`. `language` is that of the
    /// pages around the folder.
    fn visit(
        &mut self,
        members: Vec<Member<'_>>,
        folder: &[String],
        edition: usize,
        language: Option<&str>,
    ) {
        members.iter().for_each(|member| self.found.of_page[member.index] = edition);
        if folder.len() == MAX_DEPTH || members.len() < 2 {
            return;
        }
        let level = Level::new(&members, folder, self.base);
        let in_languages = languages::find(&level, self.settings, self.wanted_language, language);
        let (key, variants) = match in_languages {
            Some(variants) => ("language", variants),
            None => ("version", versions::find(&level, self.settings).unwrap_or_default()),
        };
        if variants.follows_policy {
            self.used_choices.insert(key);
        }
        let Variants { default, others, displaced, .. } = variants;
        let is_translation = key == "language";
        let mut displaced_pages = HashSet::new();
        if let Some(displaced) = displaced {
            displaced_pages.extend(displaced.members.iter().map(|member| member.index));
            let (file_suffix, name) = (Some(displaced.suffix), displaced.name);
            let added = self.add(Edition {
                parent: edition,
                folder: folder.to_vec(),
                file_suffix,
                name,
                is_translation,
            });
            self.visit(displaced.members, folder, added, language);
        }
        let language = level.language().or(language);
        for subfolder in &level.subfolders {
            let path = [folder, &[subfolder.name.to_owned()]].concat();
            let edition = match others.get(subfolder.name) {
                Some(name) => self.add(Edition {
                    parent: edition,
                    folder: path.clone(),
                    file_suffix: None,
                    name: name.clone(),
                    is_translation,
                }),
                None => edition,
            };
            for member in subfolder.members.iter().filter(|_| default == Some(subfolder.name)) {
                self.found.variant_segments[member.index] |= 1 << folder.len();
            }
            let members =
                subfolder.members.iter().filter(|it| !displaced_pages.contains(&it.index));
            self.visit(members.copied().collect(), &path, edition, language);
        }
    }

    fn separate_languages_beside(&mut self, mut members: Vec<Member<'_>>) {
        members.retain(|member| self.found.of_page[member.index] == MAIN);
        let (found, follows_policy) = languages::find_beside(&members, self.wanted_language);
        self.used_choices.extend(follows_policy.then_some("language"));
        for Displaced { name, suffix, members } in found {
            let file_suffix = Some(suffix);
            let known = self
                .found
                .all
                .iter()
                .position(|it| it.folder.is_empty() && it.file_suffix == file_suffix);
            let edition = known.unwrap_or_else(|| {
                self.add(Edition { file_suffix, name, is_translation: true, ..Edition::default() })
            });
            members.iter().for_each(|member| self.found.of_page[member.index] = edition);
        }
    }

    fn add(&mut self, edition: Edition) -> usize {
        self.found.all.push(edition);
        self.found.all.len() - 1
    }
}
