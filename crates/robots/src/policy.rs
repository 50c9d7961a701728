//! The rules that follow from trying to fetch robots.txt (RFC 9309, section 2.3.1).

use crate::robots::Provenance;
use crate::{Options, Robots};

/// How many redirects a crawler should follow for robots.txt.
pub const MAX_REDIRECTS: usize = 5;

/// How a request for robots.txt ended.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Fetch<'a> {
    /// The last response. If a redirect was not followed, because there were too many or it had no
    /// usable `Location`, give its 3xx status.
    Response {
        /// The HTTP status.
        status: u16,
        /// The body, decompressed. It is read only for a 2xx status.
        body: &'a [u8],
    },
    /// DNS, the connection, TLS or HTTP failed, the time ran out, or the body broke off.
    Failed,
}

impl Fetch<'_> {
    pub(crate) fn provenance(&self) -> Provenance {
        match self {
            Self::Response { status: 200..300, .. } => Provenance::File,
            // The RFC files 429 with the other 4xx, but a site that is overloaded has not said
            // "take everything". Google reads it as a server error too.
            Self::Response { status: 429, .. } => Provenance::Unreachable,
            Self::Response { status: 300..500, .. } => Provenance::Unavailable,
            Self::Response { .. } | Self::Failed => Provenance::Unreachable,
        }
    }
}

impl Robots {
    /// The rules that a crawler must obey after trying to fetch robots.txt.
    ///
    /// | Fetch | Rules |
    /// |---|---|
    /// | 2xx | the body's, whatever it holds |
    /// | 4xx but 429, or a redirect that was not followed | everything is allowed |
    /// | 429, 5xx, or no answer | everything is disallowed |
    ///
    /// ```
    /// use gatepost_robots::{Fetch, Options, Robots};
    ///
    /// let outage = Robots::from_fetch(Fetch::Response { status: 503, body: b"" }, Options::new());
    /// assert!(!outage.is_allowed("FooBot", "/"));
    /// ```
    pub fn from_fetch(fetch: Fetch<'_>, options: Options) -> Self {
        match (fetch, fetch.provenance()) {
            (Fetch::Response { body, .. }, Provenance::File) => Self::parse_with(body, options),
            (_, provenance) => Self::new(b"", options, provenance),
        }
    }

    /// Whether everything is disallowed because robots.txt could not be reached.
    pub fn is_unreachable(&self) -> bool {
        self.provenance == Provenance::Unreachable
    }
}
