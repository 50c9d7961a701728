//! The folder names that stand for a language or a version of a site.

use url::Url;

use crate::page::page_path;

/// The commonest languages of the web. Any other is known by its pages' `lang` alone.
const LANGUAGES: &str = "ar Arabic, bg Bulgarian, bn Bengali, ca Catalan, cs Czech, da Danish, de German, \
    el Greek, en English, es Spanish, et Estonian, fa Persian, fi Finnish, fr French, he Hebrew, hi Hindi, \
    hr Croatian, hu Hungarian, id Indonesian, it Italian, ja Japanese, ko Korean, lt Lithuanian, \
    lv Latvian, ms Malay, nb Norwegian, nl Dutch, no Norwegian, pl Polish, pt Portuguese, ro Romanian, \
    ru Russian, sk Slovak, sl Slovenian, sr Serbian, sv Swedish, ta Tamil, th Thai, tr Turkish, \
    uk Ukrainian, ur Urdu, vi Vietnamese, zh Chinese";
/// As folders, these often stand for C#, Perl and the like, so the name alone shows nothing.
pub const AMBIGUOUS_LANGUAGE_CODES: [&str; 6] = ["cs", "el", "hr", "it", "ms", "pl"];

/// The names of a released, current version. The last is the surest: on Read the Docs, `latest`
/// is the unreleased one.
pub const CURRENT_VERSION_NAMES: [&str; 4] = ["latest", "release", "current", "stable"];
const OTHER_VERSION_NAMES: [&str; 14] = [
    "alpha", "beta", "canary", "dev", "devel", "edge", "legacy", "main", "master", "next",
    "nightly", "old", "preview", "unstable",
];

/// A page's path without the folders that are named for a language or a version.
pub struct EditionlessPath {
    /// A page's translations and its other versions share this.
    pub path: String,
    /// Whether any of those folders is for a language but English, or a version that is not called current.
    pub is_of_other_edition: bool,
}

impl EditionlessPath {
    /// It goes by names alone, so it is only fit for ranking.
    pub fn of(url: &Url) -> Self {
        let (whole, mut editionless) =
            (page_path(url), Self { path: String::new(), is_of_other_edition: false });
        let mut segments = whole.split('/').peekable();
        while let Some(segment) = segments.next() {
            let tag = language_tag(segment);
            let is_language =
                language_name(&tag).is_some() && !AMBIGUOUS_LANGUAGE_CODES.contains(&&*tag);
            let number = segment.trim_start_matches('v');
            let is_number = number.starts_with(|c: char| c.is_ascii_digit())
                && (number != segment || number.contains('.'))
                && number.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | 'x'));
            // A last segment like `3.11` names a page, such as a release's notes.
            if is_language || segments.peek().is_some() && (is_number || is_version_word(segment)) {
                let is_default =
                    primary_subtag(&tag) == "en" || CURRENT_VERSION_NAMES.contains(&&*tag);
                editionless.is_of_other_edition |= !is_default;
            } else {
                editionless.path.extend([segment, "/"]);
            }
        }
        editionless
    }
}

pub fn is_version_word(name: &str) -> bool {
    CURRENT_VERSION_NAMES.iter().chain(&OTHER_VERSION_NAMES).any(|it| name.eq_ignore_ascii_case(it))
}

/// `pt_BR` and `pt-br` are one tag.
pub fn language_tag(text: &str) -> String {
    text.trim().to_lowercase().replace('_', "-")
}

/// `pt` for `pt-br`.
pub fn primary_subtag(tag: &str) -> &str {
    tag.split('-').next().unwrap_or(tag)
}

/// Whether it has the shape of `de`, `pt-br` or `zh-hans-cn`.
pub fn is_language_tag(tag: &str) -> bool {
    let is_subtag = |it: &str| {
        (2..=4).contains(&it.len()) && it.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    primary_subtag(tag).len() <= 3 && tag.split('-').all(is_subtag)
}

pub fn language_name(tag: &str) -> Option<&'static str> {
    let mut languages = LANGUAGES.split(", ").filter_map(|entry| entry.split_once(' '));
    is_language_tag(tag)
        .then(|| languages.find(|(code, _)| *code == primary_subtag(tag)))?
        .map(|(_, name)| name)
}

#[test]
fn translations_and_versions_share_a_path() {
    for (path, expected, is_other) in [
        ("/docs/a.html", "/docs/a/", false),
        ("/en/stable/docs/a/", "/docs/a/", false),
        ("/pt-BR/docs/a", "/docs/a/", true),
        ("/docs/v2/a", "/docs/a/", true),
        ("/docs/1.x/a", "/docs/a/", true),
        ("/whatsnew/3.11.html", "/whatsnew/3.11/", false),
        ("/blog/2026/go/a", "/blog/2026/go/a/", false),
    ] {
        let found = EditionlessPath::of(&format!("https://a.test{path}").parse().unwrap());
        assert_eq!((&*found.path, found.is_of_other_edition), (expected, is_other));
    }
}
