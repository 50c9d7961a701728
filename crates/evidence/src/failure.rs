//! The reasons why a request got no complete response.

use std::fmt;

use strum::{EnumIter, EnumString, IntoStaticStr};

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

    /// Formats the failure as the `error` key of the JSON output has it.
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

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    DnsNxdomain,
    DnsNoAddress,
    DnsServfail,
    DnsTimeout,
    /// The SSRF guard refused the address, since it is not public.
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
    /// The response was not HTTP.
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
    /// We did not ask: the user did not allow requests to other hosts.
    External,
    /// We did not ask: the host has stopped answering, or wants a longer wait than we allow.
    GaveUp,
    /// We did not ask: an archive lacks the target of a redirect, or the body that a revisit record refers to.
    NotArchived,
}

impl Cause {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether we chose not to make the request.
    pub fn is_our_choice(self) -> bool {
        use Cause::*;
        matches!(self, Disallowed | RobotsUnreachable | External | GaveUp | NotArchived)
    }

    /// Whether the failure is ours, and so says nothing about what other clients would get.
    pub fn is_on_our_side(self) -> bool {
        self.is_our_choice() || matches!(self, Self::Guard | Self::Proxy | Self::Local)
    }

    /// Whether a redirect itself was at fault, and not the host that it points to.
    pub(crate) fn is_bad_redirect(self) -> bool {
        use Cause::*;
        matches!(self, RedirectLoop | RedirectLimit | RedirectLocation | RedirectScheme)
    }

    /// Whether no connection was made, so that any other URL of the origin would fail too.
    pub fn is_before_http(self) -> bool {
        use Cause::*;
        let is_dns = matches!(self, DnsNxdomain | DnsNoAddress | DnsServfail | DnsTimeout);
        let is_tcp = matches!(self, ConnectRefused | ConnectTimeout | NoRoute);
        let is_tls = matches!(self, TlsUnknownIssuer | TlsCertificate | TlsHandshake);
        is_dns || is_tcp || is_tls || matches!(self, Guard | Proxy | Local)
    }

    /// Whether a retry may succeed.
    pub fn is_transient(self) -> bool {
        use Cause::*;
        let is_timeout = matches!(self, DnsTimeout | ConnectTimeout | Timeout);
        is_timeout || matches!(self, DnsServfail | Reset | Truncated | Local)
    }
}
