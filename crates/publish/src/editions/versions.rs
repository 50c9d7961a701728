//! Finds the subfolders that each hold one version of the documentation, and the current version.

use std::collections::HashSet;

use gatepost_site::{CURRENT_VERSION_NAMES, is_version_word};

use super::level::{Displaced, Level, Member, Subfolder, Variants, commonest, marks};
use crate::policy::LlmsSettings;

/// The numbered folders in these are parts of one series, and not versions of each other.
const SERIES_FOLDERS: [&str; 9] = [
    "blog",
    "changelog",
    "chapters",
    "exercises",
    "lessons",
    "news",
    "release-notes",
    "releases",
    "tutorials",
];

pub(super) fn find<'p>(level: &Level<'p>, settings: &LlmsSettings) -> Option<Variants<'p>> {
    let folders = match &settings.version_folders {
        Some(patterns) => level.named_by(patterns),
        None => version_folders(level),
    };
    if folders.is_empty() {
        return None;
    }
    let outside = level.outside(&folders);
    let outside_paths = level.paths(&outside);
    let entrances =
        [None].into_iter().chain(CURRENT_VERSION_NAMES.iter().rev().map(|name| Some(*name)));
    let mut redirects = entrances.filter_map(|name| level.redirect_of(name));
    let by_redirect = redirects.find(|name| folders.iter().any(|it| it.name == name));
    let canonicals =
        marks(level.members).filter_map(|it| level.subfolder_of(it.refers_to.as_ref()?));
    let by_canonical = commonest(canonicals);
    let best = *folders.iter().max_by_key(|folder| {
        let is = |name: &Option<String>| name.as_deref() == Some(folder.name);
        let rank =
            CURRENT_VERSION_NAMES.iter().position(|name| folder.name.eq_ignore_ascii_case(name));
        (
            !has_banner(&folder.members),
            is(&by_canonical),
            is(&by_redirect),
            rank,
            VersionNumber::parse(folder.name),
        )
    })?;
    // The pages outside are a version of their own if they say so, or if a folder repeats them.
    let is_outside_a_version = version_of(&outside).is_some()
        || folders.iter().any(|it| level.is_copy(it, |path| outside_paths.contains(path)))
        || folders.iter().all(|it| has_banner(&it.members)) && outside_paths.len() > 1;
    let wanted = settings.version.as_ref().map(|it| it.0.as_str());
    let is_wanted = |name: Option<&str>| {
        wanted.zip(name).is_some_and(|(one, other)| is_same_version(one, other))
    };
    let by_policy = (folders.iter().find(|it| is_wanted(Some(it.name))))
        .or_else(|| folders.iter().find(|it| is_wanted(version_of(&it.members))))
        .copied();
    let wants_outside = by_policy.is_none() && is_wanted(version_of(&outside));
    let keeps_outside = wants_outside
        || is_outside_a_version && (!has_banner(&outside) || has_banner(&best.members));
    let current = by_policy.or((!keeps_outside).then_some(best));
    let displaced = current.filter(|_| is_outside_a_version).map(|current| {
        // A home page or a blog beside the documentation belongs to every version.
        let replaced = level.paths_in(current);
        let is_replaced = |it: &Member<'p>| {
            it.page.marks.version.is_some()
                || level.paths(&[*it]).iter().any(|path| replaced.contains(path))
        };
        let name = version_of(&outside).unwrap_or("default");
        Displaced {
            name: format!("version {name}"),
            suffix: name
                .replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-")
                .chars()
                .take(40)
                .collect(),
            members: outside.iter().copied().filter(is_replaced).collect(),
        }
    });
    let others = folders.iter().filter(|it| current.is_none_or(|current| current.name != it.name));
    Some(Variants {
        default: current.map(|folder| folder.name),
        others: others.map(|folder| (folder.name, format!("version {}", folder.name))).collect(),
        displaced,
        follows_policy: wants_outside || by_policy.is_some(),
    })
}

/// A name alone shows nothing, since release notes and lessons have numbered folders too. The folder
/// must also repeat other pages, or have pages that say which version they are.
fn version_folders<'l, 'p>(level: &'l Level<'p>) -> Vec<&'l Subfolder<'p>> {
    let has_words = level.subfolders.iter().any(|it| is_version_word(it.name));
    let is_series = level.name().is_some_and(|name| SERIES_FOLDERS.contains(&name));
    let has_version_name = |folder: &Subfolder<'_>| {
        let is_bare_number = folder.name.bytes().all(|byte| byte.is_ascii_digit());
        let is_marked = || version_of(&folder.members).is_some() || has_banner(&folder.members);
        is_version_word(folder.name)
            || VersionNumber::parse(folder.name).is_some()
                && (!is_bare_number && !is_series || has_words || is_marked())
    };
    let named = Vec::from_iter(level.subfolders.iter().filter(|it| has_version_name(it)));
    let (counts, outside) = (level.path_counts(&named), level.outside(&named));
    let names = HashSet::<&str>::from_iter(named.iter().map(|it| it.name));
    let outside_version = version_of(&outside);
    let unnamed = level.subfolders.iter().filter(|it| !names.contains(it.name));
    let (paths_of_peers, outside_paths) =
        (HashSet::<_>::from_iter(unnamed.flat_map(|it| level.paths_in(it))), level.paths(&outside));
    // Beside `react` and `vue`, `next` is a framework.
    let has_peers = |folder: &Subfolder<'p>| {
        is_version_word(folder.name)
            && level.is_copy(folder, |it| paths_of_peers.contains(it))
            && !level.is_copy(folder, |it| outside_paths.contains(it))
    };
    let is_version = |folder: &&Subfolder<'p>| {
        let is_named = names.contains(folder.name);
        let is_copy = || {
            level.is_copy(folder, |path| {
                counts.get(path).is_some_and(|&times| times > usize::from(is_named))
            })
        };
        let is_marked = has_banner(&folder.members)
            || version_of(&folder.members).is_some_and(|version| Some(version) != outside_version);
        if is_named { is_marked || is_copy() && !has_peers(folder) } else { is_marked && is_copy() }
    };
    level.subfolders.iter().filter(is_version).collect()
}

fn version_of<'p>(members: &[Member<'p>]) -> Option<&'p str> {
    commonest(marks(members).filter_map(|it| it.version.as_deref()))
}

fn has_banner(members: &[Member<'_>]) -> bool {
    marks(members).filter(|it| it.has_version_banner).count() * 2 > marks(members).count()
}

fn is_same_version(one: &str, other: &str) -> bool {
    one.trim_start_matches('v').eq_ignore_ascii_case(other.trim_start_matches('v'))
}

/// A name such as `v2`, `1.10`, `3.x` or `2.0rc1`. Every release sorts after every pre-release.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct VersionNumber {
    is_release: bool,
    numbers: Vec<u32>,
}

impl VersionNumber {
    /// A date, or a name like `01-intro`, is no version.
    fn parse(name: &str) -> Option<Self> {
        let name = name.strip_prefix("version-").or(name.strip_prefix(['v', 'V'])).unwrap_or(name);
        let name = name.trim_end_matches(".x");
        let (digits, label) = name
            .split_at(name.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(name.len()));
        let numbers: Vec<u32> = digits
            .trim_end_matches('.')
            .split('.')
            .map(|it| it.parse().ok())
            .collect::<Option<_>>()?;
        let word = label
            .trim_start_matches('-')
            .split(|c: char| !c.is_ascii_alphabetic())
            .next()?
            .to_lowercase();
        let is_pre_release =
            ["a", "alpha", "b", "beta", "dev", "next", "pre", "preview", "rc", "snapshot"]
                .contains(&&*word);
        (label.is_empty() || is_pre_release && numbers.len() > 1)
            .then_some(Self { is_release: label.is_empty(), numbers })
    }
}
