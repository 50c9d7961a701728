//! An element's classes and roles, and the words in them.

use super::Element;

/// The words after one of these tell of a state or a subject, as in `has-sidebar` or `tag-social`.
const QUALIFIERS: &[&str] = &["category", "has", "is", "no", "not", "tag", "with", "without"];

impl<'h> Element<'h> {
    pub(crate) fn classes(&self) -> impl Iterator<Item = &'h str> + Clone + use<'h> {
        self.class.split_ascii_whitespace()
    }

    pub(crate) fn has_class(&self, wanted: &[&str]) -> bool {
        self.classes().any(|class| wanted.contains(&class))
    }

    pub(crate) fn has_role(&self, wanted: &[&str]) -> bool {
        self.role.split_ascii_whitespace().any(|role| is_any(role, wanted))
    }

    /// The words of its classes that say what it is.
    pub(crate) fn class_words(&self) -> impl Iterator<Item = &'h str> + use<'h> {
        // Utility classes hold whole style rules, as in `md:top-(--nav-height)`.
        let names = self.classes().filter(|name| !name.bytes().any(|byte| b":[(".contains(&byte)));
        names.flat_map(|name| words(name).take_while(|word| !is_any(word, QUALIFIERS)))
    }

    pub(crate) fn has_class_word(&self, wanted: &[&str]) -> bool {
        self.class_words().any(|word| is_any(word, wanted))
    }
}

pub(crate) fn is_any(word: &str, wanted: &[&str]) -> bool {
    wanted.iter().any(|wanted| word.eq_ignore_ascii_case(wanted))
}

/// The words of a name: `site-nav`, `site_nav` and `siteNav` have the same two.
pub(crate) fn words(mut name: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        name = &name[name.bytes().position(|byte| byte.is_ascii_alphanumeric())?..];
        let ends_word = |pair: &[u8]| {
            !pair[1].is_ascii_alphanumeric()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
        };
        let end = name.as_bytes().windows(2).position(ends_word).map_or(name.len(), |at| at + 1);
        let word;
        (word, name) = name.split_at(end);
        Some(word)
    })
}
