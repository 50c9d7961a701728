//! The ways in which a domain can be reached, or not, and the addresses behind them.

use std::net::Ipv4Addr;

use super::WebPlan;

pub(super) const NETWORK: &str = "127.1.0.0/16";
pub(super) const SHARED: Ipv4Addr = Ipv4Addr::new(127, 1, 0, 1);
/// A Wi-Fi portal, which listens for plain HTTP alone.
pub(super) const PORTAL: Ipv4Addr = Ipv4Addr::new(127, 1, 0, 2);
/// The site to which every alias redirects. It has both files.
pub(super) const ALIAS_TARGET: &str = "brand.test";
/// Nothing listens here.
const CLOSED: u8 = 1;
const HTTP_ONLY: u8 = 2;
const ORDINARY: u8 = 3;
/// On loopback, but outside [`NETWORK`].
pub(super) const GUARDED: Ipv4Addr = Ipv4Addr::new(127, 2, 0, 1);

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Hosting {
    Https,
    RedirectsToWww,
    /// Every path redirects to the home page of `www.`.
    DropsPaths,
    /// Every path redirects to the same path of [`ALIAS_TARGET`].
    Alias,
    WwwOnly,
    HttpOnly,
    /// HTTPS has a certificate for another name, and HTTP works.
    WrongCertificate,
    MissingIntermediate,
    NoSuchName,
    NoAddress,
    Servfail,
    Refused,
    Guarded,
    Hanging,
    Shared,
}

/// In thousandths. About a fifth are unreachable, as in the Tranco million.
pub(super) const HOSTINGS: [(u32, Hosting); 13] = [
    (558, Hosting::Https),
    (160, Hosting::RedirectsToWww),
    (15, Hosting::WwwOnly),
    (34, Hosting::HttpOnly),
    (15, Hosting::WrongCertificate),
    (5, Hosting::MissingIntermediate),
    (110, Hosting::NoSuchName),
    (60, Hosting::NoAddress),
    (10, Hosting::Servfail),
    (20, Hosting::Refused),
    (1, Hosting::Guarded),
    (10, Hosting::DropsPaths),
    (2, Hosting::Alias),
];

impl Hosting {
    /// Why it is unreachable, if it is.
    pub(super) fn failure(self) -> Option<&'static str> {
        Some(match self {
            Self::NoSuchName => "dns-nxdomain",
            Self::NoAddress => "dns-no-address",
            Self::Servfail => "dns-servfail",
            Self::Refused => "connect-refused",
            Self::Guarded => "guard",
            Self::Hanging => "connect-timeout",
            _ => return None,
        })
    }

    pub(super) fn address(self, number: usize, plan: &WebPlan) -> Ipv4Addr {
        match self {
            Self::Shared => SHARED,
            Self::Guarded => GUARDED,
            Self::Refused => in_block(CLOSED, number % 250),
            Self::HttpOnly => in_block(HTTP_ONLY, number % http_only_count(plan)),
            _ => in_block(ORDINARY, number % plan.addresses),
        }
    }
}

/// Each address that listens, and whether it does so for HTTPS too.
pub(super) fn listening(plan: &WebPlan) -> impl Iterator<Item = (Ipv4Addr, bool)> {
    let ordinary = (0..plan.addresses).map(|nth| (in_block(ORDINARY, nth), true));
    let http_only = (0..http_only_count(plan)).map(|nth| (in_block(HTTP_ONLY, nth), false));
    [(SHARED, true), (PORTAL, false)].into_iter().chain(ordinary).chain(http_only)
}

fn http_only_count(plan: &WebPlan) -> usize {
    plan.addresses.div_ceil(10).min(250)
}

fn in_block(block: u8, nth: usize) -> Ipv4Addr {
    Ipv4Addr::new(127, 1, block + (nth / 250) as u8, 1 + (nth % 250) as u8)
}
