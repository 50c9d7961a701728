//! Finds the subfolders that each hold one version of the documentation, and the current version.

use std::collections::HashSet;

use super::level::{Displaced, Level, Member, Subfolder, Variants, commonest, marks};
use crate::policy::LlmsSettings;

/// The names of a released, current version. The last is the surest: on Read the Docs, `latest`
/// is the unreleased one.
const CURRENT_NAMES: [&str; 4] = ["latest", "release", "current", "stable"];
const OTHER_NAMES: [&str; 14] = [
    "alpha", "beta", "canary", "dev", "devel", "edge", "legacy", "main", "master", "next",
    "nightly", "old", "preview", "unstable",
];

pub(super) fn find<'p>(level: &Level<'p>, settings: &LlmsSettings) -> Option<Variants<'p>> {
    let folders = match &settings.version_folders {
        Some(patterns) => level.named_by(patterns),
        None => version_folders(level),
    };
    let outside = level.outside(&folders);
    let outside_paths = level.paths(&outside);
    let has_canonical = |folder: &Subfolder<'_>| {
        let mut targets = marks(level.members).filter_map(|it| it.refers_to.as_ref());
        targets.any(|url| level.subfolder_of(url).is_some_and(|name| name == folder.name))
    };
    let best = *folders.iter().max_by_key(|folder| {
        let rank = CURRENT_NAMES.iter().position(|name| folder.name.eq_ignore_ascii_case(name));
        let is_release = !folder.name.contains('-') || rank.is_some();
        (
            !has_banner(&folder.members),
            has_canonical(folder),
            rank,
            is_release,
            numbers(folder.name),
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
    let is_word = |name: &str| {
        CURRENT_NAMES.iter().chain(&OTHER_NAMES).any(|it| name.eq_ignore_ascii_case(it))
    };
    let has_words = level.subfolders.iter().any(|it| is_word(it.name));
    let has_version_name = |folder: &Subfolder<'_>| {
        let is_bare_number = folder.name.bytes().all(|byte| byte.is_ascii_digit());
        let is_marked = || version_of(&folder.members).is_some() || has_banner(&folder.members);
        is_word(folder.name)
            || numbers(folder.name).is_some() && (!is_bare_number || has_words || is_marked())
    };
    let named = Vec::from_iter(level.subfolders.iter().filter(|it| has_version_name(it)));
    let (counts, outside) = (level.path_counts(&named), level.outside(&named));
    let names = HashSet::<&str>::from_iter(named.iter().map(|it| it.name));
    let outside_version = version_of(&outside);
    let is_version = |folder: &&Subfolder<'p>| {
        let is_named = names.contains(folder.name);
        let is_copy = || {
            level.is_copy(folder, |path| {
                counts.get(path).is_some_and(|&times| times > usize::from(is_named))
            })
        };
        let is_marked = has_banner(&folder.members)
            || version_of(&folder.members).is_some_and(|version| Some(version) != outside_version);
        if is_named { is_marked || is_copy() } else { is_marked && is_copy() }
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

/// The numbers of a name such as `v2`, `1.10`, `3.x` or `2.0-beta`. A date has none.
fn numbers(name: &str) -> Option<Vec<u32>> {
    let name = name.strip_prefix("version-").or(name.strip_prefix(['v', 'V'])).unwrap_or(name);
    let (release, label) = name.split_once('-').unwrap_or((name, "release"));
    let parts =
        release.split('.').map(|part| if part == "x" { Some(u32::MAX) } else { part.parse().ok() });
    let is_number = release.starts_with(|c: char| c.is_ascii_digit());
    let is_label =
        label.starts_with(char::is_alphabetic) && (release.contains('.') || !name.contains('-'));
    parts.collect::<Option<_>>().filter(|_| is_number && is_label)
}
