//! The `Robots` type, and the functions that parse one.

use std::fmt;

use crate::index::LazyIndex;
use crate::table::Tables;
use crate::{Dialect, Line, Options, decode, parse, syntax};

/// A site's robots.txt, parsed once for all crawlers.
///
/// Start with [`Self::parse`], or with [`Self::from_fetch`] if you have the HTTP status too. The
/// value owns its data, and can be cached and shared between threads.
#[derive(Clone)]
pub struct Robots {
    pub(crate) tables: Tables,
    pub(crate) index: LazyIndex,
    pub(crate) provenance: Provenance,
    dialect: Dialect,
    is_truncated: bool,
}

/// Whether the rules come from a file, or from a failure to fetch one.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Provenance {
    File,
    Unavailable,
    Unreachable,
}

impl Robots {
    /// Parses the first 500 KiB of `bytes` by RFC 9309. It never fails: lines that are not
    /// understood are ignored.
    pub fn parse(bytes: impl AsRef<[u8]>) -> Self {
        Self::parse_with(bytes, Options::new())
    }

    /// Parses `bytes` in another dialect or with another size limit.
    pub fn parse_with(bytes: impl AsRef<[u8]>, options: Options) -> Self {
        Self::new(bytes.as_ref(), options, Provenance::File)
    }

    pub(crate) fn new(bytes: &[u8], options: Options, provenance: Provenance) -> Self {
        let source = decode::decode(bytes, &options);
        Self {
            tables: parse::parse(&source.text, options.dialect.traits()),
            index: LazyIndex::default(),
            provenance,
            dialect: options.dialect,
            is_truncated: source.is_truncated,
        }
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

    /// Whether the file was longer than the size limit, so that its end was not read.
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
