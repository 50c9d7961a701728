//! Names the files that hold one section, so that none replaces another or one of the owner's.

use std::collections::HashSet;

pub(super) const LLMS_FULL_TXT: &str = "llms-full.txt";
/// How many numbers are tried after a name that the owner's files or robots.txt rule out.
const MAX_TRIES: usize = 3;

/// What may be done with a file of a given name.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum FileAccess {
    Free,
    /// The owner has a file of that name, which is kept.
    Owned,
    /// No crawler could read it.
    Closed,
}

pub(super) struct FileNames<'a> {
    taken: HashSet<String>,
    access: &'a dyn Fn(&str) -> FileAccess,
}

impl<'a> FileNames<'a> {
    pub(super) fn new(
        reserved: impl Iterator<Item = String>,
        access: &'a dyn Fn(&str) -> FileAccess,
    ) -> Self {
        Self { taken: reserved.chain([LLMS_FULL_TXT.to_owned()]).collect(), access }
    }

    /// A name like `llms-getting-started.txt`, with a number if that is taken. It is `None` if no
    /// such file may be written.
    pub(super) fn for_section(&mut self, stem: &str, section: &str) -> Option<String> {
        let words = section.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        let slug = Vec::from_iter(words.take(6).map(|it| &it[..it.len().min(30)]))
            .join("-")
            .to_lowercase();
        let name = |number: usize| match number {
            _ if slug.is_empty() => format!("{stem}-{number}.txt"),
            1 => format!("{stem}-{slug}.txt"),
            _ => format!("{stem}-{slug}-{number}.txt"),
        };
        let unused = (1..).map(name).filter(|name| !self.taken.contains(name));
        let name = unused.take(MAX_TRIES).find(|name| (self.access)(name) == FileAccess::Free)?;
        self.taken.insert(name.clone());
        Some(name)
    }
}
