//! Why a request did not end in a whole response.

use std::fmt;

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Failure {
    pub cause: Cause,
    /// What happened and, where there is one, the remedy; it names the host or address.
    pub detail: String,
    /// The command-line flag that applies the remedy. The libraries leave it out of their errors.
    pub flag: Option<Box<str>>,
}

impl Failure {
    pub fn new(cause: Cause, detail: impl Into<String>) -> Self {
        Self { cause, detail: detail.into(), flag: None }
    }

    pub fn with_flag(self, flag: impl Into<Box<str>>) -> Self {
        Self { flag: Some(flag.into()), ..self }
    }

    /// As the `error` key of JSON has it.
    pub fn with_cause(&self) -> String {
        format!("{}: {self}", self.cause.name())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)?;
        self.flag.iter().try_for_each(|flag| write!(f, " ({flag})"))
    }
}

impl std::error::Error for Failure {}

#[derive(
    Clone,
    Copy,
    Debug,
    Eq,
    Hash,
    PartialEq,
    strum::EnumIter,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    DnsNxdomain,
    DnsNoAddress,
    DnsServfail,
    DnsTimeout,
    /// The address is not public.
    Guard,
    ConnectRefused,
    ConnectTimeout,
    NoRoute,
    /// The chain leads to no trusted root, often for want of an intermediate certificate.
    TlsUnknownIssuer,
    /// Expired, for another name, or otherwise invalid.
    TlsCertificate,
    TlsHandshake,
    Proxy,
    Timeout,
    /// The connection ended before a response.
    Reset,
    /// What came was not HTTP.
    Protocol,
    /// The body was shorter than declared.
    Truncated,
    /// The body could not be decompressed.
    Encoding,
    RedirectLoop,
    RedirectLimit,
    RedirectLocation,
    RedirectScheme,
    /// This machine ran out of descriptors, ports or memory. It says nothing of the site.
    Local,
    /// We did not ask: robots.txt disallows it.
    Disallowed,
    /// We did not ask: robots.txt was a 5xx or 429, or timed out.
    RobotsUnreachable,
    /// We did not ask: the user kept us from other hosts.
    External,
    /// We did not ask: the host has stopped answering, or wants more patience than we have.
    GaveUp,
}

impl Cause {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether we chose not to make the request.
    pub fn is_our_choice(self) -> bool {
        matches!(self, Self::Disallowed | Self::RobotsUnreachable | Self::External | Self::GaveUp)
    }

    /// Whether it says nothing of what other clients would meet.
    pub fn is_on_our_side(self) -> bool {
        self.is_our_choice() || matches!(self, Self::Guard | Self::Proxy | Self::Local)
    }

    /// Whether a redirect itself was at fault, and not the host that it points to.
    pub(crate) fn is_bad_redirect(self) -> bool {
        matches!(
            self,
            Self::RedirectLoop
                | Self::RedirectLimit
                | Self::RedirectLocation
                | Self::RedirectScheme
        )
    }

    /// Whether no connection came about, so that any other URL of the origin would fare the same.
    pub fn is_before_http(self) -> bool {
        matches!(
            self,
            Self::DnsNxdomain
                | Self::DnsNoAddress
                | Self::DnsServfail
                | Self::DnsTimeout
                | Self::Guard
                | Self::ConnectRefused
                | Self::ConnectTimeout
                | Self::NoRoute
                | Self::TlsUnknownIssuer
                | Self::TlsCertificate
                | Self::TlsHandshake
                | Self::Proxy
                | Self::Local
        )
    }

    /// Whether the same request may well succeed in a moment.
    pub fn is_transient(self) -> bool {
        matches!(
            self,
            Self::DnsServfail
                | Self::DnsTimeout
                | Self::ConnectTimeout
                | Self::Timeout
                | Self::Reset
                | Self::Truncated
                | Self::Local
        )
    }
}
