//! The three ways to read a robots.txt, as one table of differences.

use std::{fmt, str::FromStr};

/// The default size limit: 500 KiB, the least that RFC 9309 permits.
pub const DEFAULT_MAX_BYTES: usize = 500 * 1024;

/// Offsets are 32 bits wide, and transcoding and escaping can grow a file sixfold.
const CEILING_BYTES: usize = 256 << 20;

/// A way to read robots.txt. Crawlers differ in how they match names, escapes and wildcards.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Dialect {
    /// RFC 9309, reading the author's plain intent where the RFC is silent.
    #[default]
    Rfc9309,
    /// Google's open-source matcher, quirks included.
    Google,
    /// The 1994 standard: blank-line records, substring agents, no `Allow`, no wildcards.
    Original1994,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &'static [Self] = &[Self::Rfc9309, Self::Google, Self::Original1994];

    /// The name that [`FromStr`] accepts: `rfc9309`, `google` or `1994`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rfc9309 => "rfc9309",
            Self::Google => "google",
            Self::Original1994 => "1994",
        }
    }

    pub(crate) fn traits(self) -> &'static Traits {
        match self {
            Self::Rfc9309 => &RFC_9309,
            Self::Google => &GOOGLE,
            Self::Original1994 => &ORIGINAL_1994,
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Dialect {
    type Err = UnknownDialect;

    fn from_str(name: &str) -> Result<Self, UnknownDialect> {
        let found = Self::ALL.iter().find(|dialect| dialect.name().eq_ignore_ascii_case(name));
        found.copied().ok_or(UnknownDialect)
    }
}

/// The name given is not that of a [`Dialect`].
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct UnknownDialect;

impl fmt::Display for UnknownDialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the dialects are rfc9309, google and 1994")
    }
}

impl std::error::Error for UnknownDialect {}

/// How [`Robots::parse_with`](crate::Robots::parse_with) reads a file.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Options {
    pub(crate) dialect: Dialect,
    pub(crate) max_bytes: usize,
}

impl Options {
    /// The defaults: RFC 9309, and the first 500 KiB.
    pub const fn new() -> Self {
        Self { dialect: Dialect::Rfc9309, max_bytes: DEFAULT_MAX_BYTES }
    }

    /// Reads the file in this dialect.
    #[must_use]
    pub const fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = dialect;
        self
    }

    /// Reads this many bytes, up to 256 MiB. A line that the limit cuts is dropped, because a
    /// shortened `Disallow` would block more than its author meant.
    ///
    /// The default matches what large crawlers read. Raise it to learn what the author meant.
    #[must_use]
    pub const fn max_bytes(mut self, limit: usize) -> Self {
        self.max_bytes = if limit < CEILING_BYTES { limit } else { CEILING_BYTES };
        self
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

/// Everything in which the dialects differ.
pub(crate) struct Traits {
    pub keys: KeyMatch,
    pub agents: AgentMatch,
    pub escapes: Escapes,
    /// UTF-16 is transcoded, and no-break and zero-width spaces are white space.
    pub reads_editor_artefacts: bool,
    /// Bytes after this many on a line are ignored.
    pub max_line: usize,
    pub blank_line_ends_group: bool,
    pub has_allow: bool,
    pub has_wildcards: bool,
    /// `Content-Usage` is a rule, so a `User-agent` line after it starts a new group.
    pub usage_is_rule: bool,
    pub robots_txt_always_allowed: bool,
    /// `Allow: /d/index.html` also allows exactly `/d/`.
    pub index_allows_directory: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KeyMatch {
    /// The whole key, then a colon.
    Exact,
    /// The whole key or a common misspelling; two words need no colon.
    Forgiving,
    /// Anything that starts with the key or a misspelling; two words need no colon.
    Prefix,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AgentMatch {
    /// The value starts with the crawler's name, as a whole word; commas separate values.
    Word,
    /// The value, cut at the first byte outside `[A-Za-z_-]`, equals the crawler's name.
    CutToken,
    /// The crawler's name contains the value.
    Substring,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Escapes {
    /// Rules and URLs are both brought to one canonical form.
    Canonical,
    /// Rules get their non-ASCII bytes escaped; URLs are compared as given.
    RulesOnly,
}

const RFC_9309: Traits = Traits {
    keys: KeyMatch::Forgiving,
    agents: AgentMatch::Word,
    escapes: Escapes::Canonical,
    reads_editor_artefacts: true,
    max_line: usize::MAX,
    blank_line_ends_group: false,
    has_allow: true,
    has_wildcards: true,
    usage_is_rule: true,
    robots_txt_always_allowed: true,
    index_allows_directory: false,
};

const GOOGLE: Traits = Traits {
    keys: KeyMatch::Prefix,
    agents: AgentMatch::CutToken,
    escapes: Escapes::RulesOnly,
    reads_editor_artefacts: false,
    max_line: 16_663,
    usage_is_rule: false,
    robots_txt_always_allowed: false,
    index_allows_directory: true,
    ..RFC_9309
};

const ORIGINAL_1994: Traits = Traits {
    keys: KeyMatch::Exact,
    agents: AgentMatch::Substring,
    blank_line_ends_group: true,
    has_allow: false,
    has_wildcards: false,
    usage_is_rule: false,
    robots_txt_always_allowed: false,
    ..RFC_9309
};
