//! What a domain's answers may have in common with those of unrelated domains.

use std::fmt;
use std::net::IpAddr;

use gatepost_evidence::State;
use serde::Serialize;

use crate::error::StoreResult;
use crate::model::{File, StoredObservation};
use crate::store::{self, Census};

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BurstSign {
    OneAddress,
    OneBody,
    HttpFallback,
}

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(super) enum Feature {
    Address(IpAddr),
    /// The id of the body of a 2xx.
    Body(i64),
    /// Another site's host. It stands for the body, which may echo the URL that was asked for.
    RedirectHost(String),
    PlainHttp,
}

/// An observation's feature for each sign.
pub(super) type Features = [Option<Feature>; 3];

/// Reads the features of the answer for robots.txt, which every domain that answers is asked for.
pub(super) fn features_of(
    census: &Census,
    domain: &str,
    observation: &StoredObservation,
) -> StoreResult<Features> {
    let Some((origin, robots)) = observation.origin.as_ref().zip(observation.file(File::Robots))
    else {
        return Ok(Features::default());
    };
    let address = store::addresses_of(census, observation.id)?[File::Robots as usize];
    let body = robots.result.body.filter(|_| matches!(robots.result.status, Some(200..300)));
    let host = robots.result.off_site_host(domain).map(str::to_owned);
    Ok([
        address.map(Feature::Address),
        host.map(Feature::RedirectHost).or(body.map(Feature::Body)),
        origin.starts_with("http://").then_some(Feature::PlainHttp),
    ])
}

/// Whether a portal or a filtering proxy could have given these answers. It has no site's files.
pub(super) fn could_be_a_portal(observation: &StoredObservation) -> bool {
    observation.origin.is_some()
        && observation.results.iter().all(|it| it.verdict.state != State::Present)
}

/// Whether the name did not resolve. A portal that leaves DNS alone cannot answer for such a domain.
pub(super) fn has_no_address(observation: &StoredObservation) -> bool {
    observation.origin.is_none()
        && observation.results.iter().any(|it| it.verdict.reason.starts_with("dns-"))
}

impl Feature {
    pub(super) fn sign(&self) -> BurstSign {
        match self {
            Self::Address(_) => BurstSign::OneAddress,
            Self::Body(_) | Self::RedirectHost(_) => BurstSign::OneBody,
            Self::PlainHttp => BurstSign::HttpFallback,
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(address) => write!(f, "from the address {address}"),
            Self::Body(_) => f.write_str("with one body"),
            Self::RedirectHost(host) => write!(f, "with a redirect to {host}"),
            Self::PlainHttp => f.write_str("only over plain HTTP"),
        }
    }
}
