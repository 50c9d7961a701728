//! Finds the subfolders that each hold the site in one language, and the default language.

use std::collections::BTreeMap;

use gatepost_site::{
    AMBIGUOUS_LANGUAGE_CODES, is_language_tag, language_name, language_tag, primary_subtag,
};

use super::level::{Displaced, Level, Member, Subfolder, Variants, commonest, listed, marks};
use crate::policy::LlmsSettings;

/// `wanted` is the policy's choice, and `inherited` the language of the pages around the folder.
pub(super) fn find<'p>(
    level: &Level<'p>,
    settings: &LlmsSettings,
    wanted: Option<&str>,
    inherited: Option<&str>,
) -> Option<Variants<'p>> {
    let folders = match &settings.language_folders {
        Some(patterns) => level.named_by(patterns),
        None => language_folders(level, level.language().or(inherited)),
    };
    let largest = *folders.iter().max_by_key(|folder| folder.members.len())?;
    let outside = level.outside(&folders);
    let outside_language = language_of(&outside);
    let in_language = |tag: &str| {
        let find = |is_match: &dyn Fn(&str) -> bool| {
            folders.iter().copied().find(|it| is_match(&tag_of(it, outside_language)))
        };
        find(&|it| it == tag).or_else(|| find(&|it| primary_subtag(it) == primary_subtag(tag)))
    };
    // The pages outside are a language of their own, unless they only lead into the folders.
    let outside_pages = listed(&outside).count();
    let is_outside_a_language = match outside_language {
        Some(tag) => {
            outside_pages > 1
                && !folders
                    .iter()
                    .any(|it| [tag, primary_subtag(tag)].contains(&&*tag_of(it, outside_language)))
        }
        None => outside_pages > 1 && outside_pages * 2 >= listed(&largest.members).count(),
    };
    let wants_outside = is_outside_a_language
        && wanted
            .zip(outside_language)
            .is_some_and(|(wanted, tag)| [tag, primary_subtag(tag)].contains(&wanted));
    let by_policy = wanted.filter(|_| !wants_outside).and_then(in_language);
    let named =
        |name: Option<String>| folders.iter().copied().find(|it| Some(it.name) == name.as_deref());
    let stated = marks(level.members).filter_map(|it| it.default_translation.as_ref());
    let by_hreflang = named(commonest(stated.map(|url| level.subfolder_of(url))).flatten());
    let default = match by_policy.or(by_hreflang) {
        _ if wants_outside => None,
        None if is_outside_a_language => None,
        None => named(level.redirect_of(None))
            .or_else(|| {
                [outside_language, inherited, Some("en")]
                    .into_iter()
                    .flatten()
                    .find_map(in_language)
            })
            .or(Some(largest)),
        stated => stated,
    };
    let others = folders.iter().filter(|it| default.is_none_or(|default| default.name != it.name));
    let suffix =
        outside_language.filter(|tag| is_language_tag(tag)).unwrap_or("default").to_owned();
    Some(Variants {
        default: default.map(|folder| folder.name),
        others: others
            .map(|folder| (folder.name, name_of(&tag_of(folder, outside_language))))
            .collect(),
        displaced: (default.is_some() && is_outside_a_language).then(|| Displaced {
            name: name_of(&suffix),
            suffix,
            members: outside.clone(),
        }),
        follows_policy: wants_outside || by_policy.is_some(),
    })
}

/// Finds the translations that lie among the main pages, as `a.fr.html` does beside `a.html`. Also
/// returns whether the default language is the `wanted` one.
pub(super) fn find_beside<'p>(
    members: &[Member<'p>],
    wanted: Option<&str>,
) -> (Vec<Displaced<'p>>, bool) {
    let language = |member: &Member<'p>| {
        member.page.marks.language.as_deref().filter(|it| is_language_tag(it)).map(primary_subtag)
    };
    let of_home = listed(members).find(|it| it.path.is_empty()).and_then(language);
    let wanted = wanted
        .map(primary_subtag)
        .filter(|&wanted| listed(members).any(|it| language(it) == Some(wanted)));
    let is_named = |it: &Member<'p>| {
        it.path
            .last()
            .zip(language(it))
            .is_some_and(|(name, tag)| name.ends_with(&format!(".{tag}")))
    };
    let of_unnamed = || commonest(listed(members).filter(|it| !is_named(it)).filter_map(language));
    let Some(default) = wanted.or(of_home).or_else(of_unnamed) else { return (Vec::new(), false) };
    let mut by_language = BTreeMap::<&str, Vec<Member<'p>>>::new();
    for member in listed(members).filter(|it| it.page.marks.has_translations || is_named(it)) {
        if let Some(tag) = language(member).filter(|tag| *tag != default) {
            by_language.entry(tag).or_default().push(*member);
        }
    }
    let found = by_language.into_iter().filter(|(_, members)| members.len() > 1);
    let found = found.map(|(tag, members)| Displaced {
        name: name_of(tag),
        suffix: tag.to_owned(),
        members,
    });
    (found.collect(), wanted.is_some())
}

fn language_folders<'l, 'p>(level: &'l Level<'p>, around: Option<&str>) -> Vec<&'l Subfolder<'p>> {
    let with_codes = Vec::from_iter(
        level.subfolders.iter().filter(|it| language_name(&language_tag(it.name)).is_some()),
    );
    let counts = level.path_counts(&with_codes);
    let is_language = |folder: &&Subfolder<'p>| {
        let (tag, stated) = (language_tag(folder.name), language_of(&folder.members));
        let is_known = language_name(&tag).is_some();
        let is_copy = || {
            level.is_copy(folder, |path| {
                counts.get(path).is_some_and(|&times| times > usize::from(is_known))
            })
        };
        match stated.map(primary_subtag) {
            Some(stated) if stated == primary_subtag(&tag) && is_language_tag(&tag) => true,
            Some(stated) if around.is_some_and(|around| primary_subtag(around) != stated) => {
                is_known || marks(&folder.members).any(|it| it.has_translations) || is_copy()
            }
            // Many sites leave the default `lang` on their translations.
            _ => {
                is_known
                    && (stated.is_none() || !AMBIGUOUS_LANGUAGE_CODES.contains(&&*tag))
                    && is_copy()
            }
        }
    };
    level.subfolders.iter().filter(is_language).collect()
}

fn language_of<'p>(members: &[Member<'p>]) -> Option<&'p str> {
    commonest(marks(members).filter_map(|it| it.language.as_deref()))
}

/// The folder's name counts unless it is no language, or its pages state a third one.
fn tag_of(folder: &Subfolder<'_>, around: Option<&str>) -> String {
    let name = language_tag(folder.name);
    let is_third = |stated: &str| {
        around.is_some_and(|around| {
            ![primary_subtag(around), primary_subtag(&name)].contains(&primary_subtag(stated))
        })
    };
    let stated =
        language_of(&folder.members).filter(|it| language_name(&name).is_none() || is_third(it));
    stated.map_or(name, str::to_owned)
}

/// `French` for `fr`, and `Portuguese (pt-br)` for `pt-br`.
fn name_of(tag: &str) -> String {
    match language_name(tag) {
        Some(name) if tag.contains('-') => format!("{name} ({tag})"),
        name => name.unwrap_or(tag).to_owned(),
    }
}
