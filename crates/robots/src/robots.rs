//! A parsed file.

use std::fmt;

use crate::index::LazyIndex;
use crate::table::Tables;
use crate::{AgentRules, Decision, Dialect, Group, Line, Options, Record, parse, source, syntax};

/// A site's robots.txt, parsed once for all crawlers.
///
/// It owns its data, and can be cached and shared between threads.
#[derive(Clone)]
pub struct Robots {
    pub(crate) tables: Tables,
    pub(crate) index: LazyIndex,
    pub(crate) provenance: Provenance,
    dialect: Dialect,
    is_truncated: bool,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Provenance {
    File,
    Unavailable,
    Unreachable,
}

impl Robots {
    /// Reads the first 500 KiB of `bytes` by RFC 9309. Any bytes will do: what is not understood
    /// is passed over.
    pub fn parse(bytes: impl AsRef<[u8]>) -> Self {
        Self::parse_with(bytes, Options::new())
    }

    /// Reads `bytes` in another dialect or with another size limit.
    pub fn parse_with(bytes: impl AsRef<[u8]>, options: Options) -> Self {
        Self::new(bytes.as_ref(), options, Provenance::File)
    }

    pub(crate) fn new(bytes: &[u8], options: Options, provenance: Provenance) -> Self {
        let source = source::prepare(bytes, &options);
        Self {
            tables: parse::parse(&source.text, options.dialect.traits()),
            index: LazyIndex::default(),
            provenance,
            dialect: options.dialect,
            is_truncated: source.is_truncated,
        }
    }

    /// Whether the crawler with the product token `agent` may fetch `url`. See [`Self::decide`].
    #[inline]
    pub fn is_allowed(&self, agent: &str, url: &str) -> bool {
        self.decide(agent, url).is_allowed()
    }

    /// Whether the crawler with the product token `agent` may fetch `url`, and why.
    ///
    /// `url` is a whole URL or a path that starts with `/`, as it will be requested. Only its path
    /// and query are read, and it is not validated: text with no path stands for `/`.
    pub fn decide(&self, agent: &str, url: &str) -> Decision<'_> {
        AgentRules::without_groups(self).select([agent]).decide(url)
    }

    /// The groups that name `agent`, or else those for `*`.
    #[inline]
    pub fn for_agent(&self, agent: &str) -> AgentRules<'_> {
        self.for_agent_or_fallback([agent])
    }

    /// The groups of the first of `tokens` that the file names, or else those for `*`. This serves
    /// crawlers with a fallback: Applebot obeys Googlebot's group when it has none of its own.
    pub fn for_agent_or_fallback<'t>(
        &self,
        tokens: impl IntoIterator<Item = &'t str>,
    ) -> AgentRules<'_> {
        let mut rules = AgentRules::without_groups(self);
        rules.select(tokens);
        rules
    }

    /// Every group, in file order.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = Group<'_>> + Clone {
        (0..self.tables.groups.len()).map(|group| Group::new(self, group))
    }

    /// Every field that is not a `User-agent`, `Allow` or `Disallow`, in file order.
    pub fn records(&self) -> impl ExactSizeIterator<Item = Record<'_>> + Clone {
        (0..self.tables.records.len()).map(|record| Record::new(self, record))
    }

    /// Every line that was read, understood or not.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        syntax::lines(&self.tables.text[..self.tables.source_len], self.dialect.traits())
    }

    /// The dialect that the file was read in.
    #[inline]
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Whether the file went on past the size limit.
    pub fn is_truncated(&self) -> bool {
        self.is_truncated
    }
}

impl fmt::Debug for Robots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Robots")
            .field("dialect", &self.dialect)
            .field("provenance", &self.provenance)
            .field("groups", &self.tables.groups.len())
            .field("rules", &self.tables.rules.len())
            .finish_non_exhaustive()
    }
}
