//! One folder of a site, with the measures by which its subfolders are compared.

use std::collections::{BTreeMap, HashMap, HashSet};

use gatepost_site::url_of_file;
use url::Url;

use crate::pages::{EditionMarks, SitePage, segments_below};
use crate::policy::PathPattern;

#[derive(Clone, Copy)]
pub(super) struct Member<'p> {
    pub index: usize,
    pub page: &'p SitePage,
    /// Its segments below the site's base.
    pub path: &'p [String],
}

pub(super) struct Subfolder<'p> {
    pub name: &'p str,
    pub members: Vec<Member<'p>>,
}

pub(super) struct Level<'p> {
    base: &'p Url,
    folder: &'p [String],
    pub members: &'p [Member<'p>],
    /// Those that have a page to list, by name.
    pub subfolders: Vec<Subfolder<'p>>,
}

/// The languages or the versions in one folder.
#[derive(Default)]
pub(super) struct Variants<'p> {
    /// The subfolder that is the default, unless the pages outside the subfolders are.
    pub default: Option<&'p str>,
    /// The subfolders that are not the default, each with a name for readers.
    pub others: HashMap<&'p str, String>,
    /// The pages outside those subfolders that the default replaces.
    pub displaced: Option<Displaced<'p>>,
    /// Whether the default is the one that the policy names.
    pub follows_policy: bool,
}

pub(super) struct Displaced<'p> {
    pub name: String,
    /// What tells its llms.txt from the default's, in the file's name.
    pub suffix: String,
    pub members: Vec<Member<'p>>,
}

impl<'p> Level<'p> {
    pub(super) fn new(members: &'p [Member<'p>], folder: &'p [String], base: &'p Url) -> Self {
        let mut by_name = BTreeMap::<&str, Vec<Member<'_>>>::new();
        for member in members {
            let is_in_subfolder =
                member.path.len() > folder.len() + 1 || member.page.url.path().ends_with('/');
            if let Some(name) = member.path.get(folder.len()).filter(|_| is_in_subfolder) {
                by_name.entry(name).or_default().push(*member);
            }
        }
        by_name.retain(|_, members| listed(members).next().is_some());
        let subfolders = by_name.into_iter().map(|(name, members)| Subfolder { name, members });
        Self { base, folder, members, subfolders: subfolders.collect() }
    }

    /// The pages that are in none of `subfolders`.
    pub(super) fn outside(&self, subfolders: &[&Subfolder<'_>]) -> Vec<Member<'p>> {
        let names = HashSet::<&str>::from_iter(subfolders.iter().map(|it| it.name));
        let is_inside = |it: &Member<'_>| {
            it.path.get(self.folder.len()).is_some_and(|it| names.contains(&**it))
        };
        self.members.iter().copied().filter(|it| !is_inside(it)).collect()
    }

    /// The language of the pages that lie directly in this folder.
    pub(super) fn language(&self) -> Option<&'p str> {
        let direct = self.outside(&Vec::from_iter(&self.subfolders));
        commonest(marks(&direct).filter_map(|it| it.language.as_deref()))
    }

    /// The paths of the pages to list, below this folder.
    pub(super) fn paths(&self, members: &[Member<'p>]) -> HashSet<&'p [String]> {
        listed(members).map(|it| &it.path[self.folder.len()..]).collect()
    }

    /// The paths of a subfolder's pages to list, below that subfolder.
    pub(super) fn paths_in(&self, subfolder: &Subfolder<'p>) -> HashSet<&'p [String]> {
        listed(&subfolder.members).map(|it| &it.path[self.folder.len() + 1..]).collect()
    }

    /// How often each path occurs in `subfolders` and among the pages outside them.
    pub(super) fn path_counts(
        &self,
        subfolders: &[&Subfolder<'p>],
    ) -> HashMap<&'p [String], usize> {
        let inside = subfolders.iter().flat_map(|subfolder| self.paths_in(subfolder));
        let mut counts = HashMap::new();
        for path in inside.chain(self.paths(&self.outside(subfolders))) {
            *counts.entry(path).or_default() += 1;
        }
        counts
    }

    /// Whether `is_elsewhere` holds for half of a subfolder's paths, and for two at least. Its index
    /// page does not count, since every folder has one.
    pub(super) fn is_copy(
        &self,
        subfolder: &Subfolder<'p>,
        is_elsewhere: impl Fn(&[String]) -> bool,
    ) -> bool {
        let mut paths = self.paths_in(subfolder);
        paths.retain(|path| !path.is_empty());
        let copies = paths.iter().filter(|path| is_elsewhere(path)).count();
        copies >= 2 && copies * 2 >= paths.len()
    }

    /// The name of the subfolder that `url` lies in.
    pub(super) fn subfolder_of(&self, url: &Url) -> Option<String> {
        segments_below(self.base, url)?.strip_prefix(self.folder)?.first().cloned()
    }

    /// The subfolder in which a reader ends up who opens the index page of this folder or, if it is
    /// given, of that subfolder. It is `None` if that page does not redirect.
    pub(super) fn redirect_of(&self, subfolder: Option<&str>) -> Option<String> {
        let step = |from: Option<&str>| {
            let is_index =
                |it: &&Member<'_>| it.path[self.folder.len()..].iter().map(String::as_str).eq(from);
            let page = self.members.iter().find(is_index)?.page;
            self.subfolder_of(page.marks.refers_to.as_ref().filter(|_| page.summary.is_err())?)
        };
        // The second step is for an alias, such as `latest`, that redirects in turn.
        let first = step(subfolder)?;
        step(Some(&first)).or(Some(first))
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.folder.last().map(String::as_str)
    }

    /// The subfolders that the policy lists.
    pub(super) fn named_by(&self, patterns: &[PathPattern]) -> Vec<&Subfolder<'p>> {
        let folder = String::from_iter(self.folder.iter().flat_map(|name| [name, "/"]));
        let matches =
            |name: &str| patterns.iter().any(|it| it.matches(&url_of_file(self.base, name)));
        // A pattern matches everything below the folder that it names, too.
        let is_named =
            |it: &&Subfolder<'_>| matches(&format!("{folder}{}/", it.name)) && !matches(&folder);
        self.subfolders.iter().filter(is_named).collect()
    }
}

pub(super) fn listed<'m, 'p>(members: &'m [Member<'p>]) -> impl Iterator<Item = &'m Member<'p>> {
    members.iter().filter(|member| member.page.summary.is_ok())
}

pub(super) fn marks<'m, 'p>(
    members: &'m [Member<'p>],
) -> impl Iterator<Item = &'p EditionMarks> + 'm {
    listed(members).map(|member| &member.page.marks)
}

/// Of values that are equally common, the greatest wins, so that the result is the same on every run.
pub(super) fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::<T, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().max_by_key(|(_, times)| *times).map(|(value, _)| value)
}
