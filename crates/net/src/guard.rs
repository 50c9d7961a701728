//! The guard against server-side request forgery (SSRF). URLs come from untrusted files, and must
//! not reach the private network that we run in.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use gatepost_evidence::{Cause, Failure};
use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use url::Host;

const fn v4(a: u8, b: u8, c: u8, prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, 0), prefix)
}

const fn v6(a: u16, b: u16, prefix: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(a, b, 0, 0, 0, 0, 0, 0), prefix)
}

/// VPN and proxy clients in fake-IP mode answer every look-up from this range, and then route by the name.
const FAKE_IP_RANGE: Ipv4Net = v4(198, 18, 0, 15);

/// IANA's special-purpose ranges, and multicast.
const SPECIAL_V4: [Ipv4Net; 18] = [
    v4(0, 0, 0, 8),       // this network
    v4(10, 0, 0, 8),      // private
    v4(100, 64, 0, 10),   // shared
    v4(127, 0, 0, 8),     // loopback
    v4(169, 254, 0, 16),  // link-local, with cloud metadata
    v4(172, 16, 0, 12),   // private
    v4(192, 0, 0, 24),    // protocol assignments
    v4(192, 0, 2, 24),    // documentation
    v4(192, 31, 196, 24), // AS112
    v4(192, 52, 193, 24), // AMT
    v4(192, 88, 99, 24),  // 6to4 relays
    v4(192, 168, 0, 16),  // private
    v4(192, 175, 48, 24), // AS112
    FAKE_IP_RANGE,        // benchmarking
    v4(198, 51, 100, 24), // documentation
    v4(203, 0, 113, 24),  // documentation
    v4(224, 0, 0, 4),     // multicast
    v4(240, 0, 0, 4),     // reserved, with broadcast
];

const GLOBAL_UNICAST: Ipv6Net = v6(0x2000, 0, 3);

/// The special-purpose ranges within global unicast.
const SPECIAL_V6: [Ipv6Net; 4] = [
    v6(0x2001, 0, 23),     // protocol assignments, with Teredo
    v6(0x2001, 0xdb8, 32), // documentation
    v6(0x3fff, 0, 20),     // documentation
    Ipv6Net::new_assert(Ipv6Addr::new(0x2620, 0x4f, 0x8000, 0, 0, 0, 0, 0), 48), // AS112
];

/// A host's addresses that passed the guard. There is at least one.
#[derive(Clone, Debug)]
pub struct CheckedAddresses(pub(crate) Vec<IpAddr>);

impl CheckedAddresses {
    /// Stands for a host that a proxy resolves, so that a limit for each address becomes one for
    /// each site. It is in IPv6's discard prefix, and is never dialled.
    pub(crate) fn placeholder(host: &Host) -> Self {
        let name = host.to_string();
        let hash = BuildHasherDefault::<DefaultHasher>::new()
            .hash_one(psl::domain_str(&name).unwrap_or(&name));
        Self(vec![Ipv6Addr::from_bits(0x0100 << 112 | u128::from(hash)).into()])
    }

    pub fn all(&self) -> &[IpAddr] {
        &self.0
    }

    /// Identifies the server, whatever order DNS gave its addresses in.
    pub fn lowest(&self) -> IpAddr {
        self.0.iter().copied().fold(self.0[0], IpAddr::min)
    }
}

pub fn is_fake_ip(address: IpAddr) -> bool {
    matches!(address, IpAddr::V4(address) if FAKE_IP_RANGE.contains(&address))
}

/// Keeps the addresses of `host` that may be dialled, or says why there is none.
pub(crate) fn permitted(
    allowed: &[IpNet],
    host: &Host,
    mut addresses: Vec<IpAddr>,
) -> Result<Vec<IpAddr>, Failure> {
    let first = addresses.first().copied();
    addresses.retain(|&address| permits(allowed, address));
    let Some(address) = first.filter(|_| addresses.is_empty()) else { return Ok(addresses) };
    let (detail, range) = match host {
        Host::Domain(_) if is_fake_ip(address) => (
            format!(
                "the resolver gave {host} the address {address}, as a VPN or proxy client in fake-IP mode does for every site; if you use one, allow its range"
            ),
            FAKE_IP_RANGE.to_string(),
        ),
        _ => (
            format!(
                "{host} is at {address}, which is not a public address; allow that address if you mean to reach it"
            ),
            address.to_string(),
        ),
    };
    Err(Failure::new(Cause::Guard, detail).with_flag(format!("--allow-net {range}")))
}

/// Whether `address` is public, or in a range that the user allowed.
fn permits(allowed: &[IpNet], address: IpAddr) -> bool {
    let is_in = |net: &IpNet| net.contains(&address) || net.contains(&address.to_canonical());
    is_public(address) || allowed.iter().any(is_in)
}

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => !SPECIAL_V4.iter().any(|net| net.contains(&address)),
        IpAddr::V6(v6) if let Some(inner) = embedded_v4(v6) => is_public(inner.into()),
        IpAddr::V6(v6) => {
            GLOBAL_UNICAST.contains(&v6) && !SPECIAL_V6.iter().any(|it| it.contains(&v6))
        }
    }
}

fn embedded_v4(address: Ipv6Addr) -> Option<Ipv4Addr> {
    match address.segments() {
        // Mapped, NAT64 and 6to4.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Some(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permitted(allowed: &[IpNet], addresses: &str) -> Vec<bool> {
        addresses
            .split_whitespace()
            .map(|address| permits(allowed, address.parse().unwrap()))
            .collect()
    }

    #[test]
    fn special_ranges_are_refused_in_every_form() {
        let refused = "0.0.0.0 10.1.2.3 100.64.0.1 100.127.255.255 127.0.0.1 169.254.169.254 172.16.0.1 172.31.255.255 \
            192.0.0.8 192.0.2.1 192.88.99.1 192.168.0.1 198.18.0.1 198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.1 \
            255.255.255.255 :: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 \
            2001::1 2001:db8::1 2002:a9fe:a9fe::1 3fff::1 5f00::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1";
        assert_eq!(permitted(&[], refused), [false; 36]);
    }

    #[test]
    fn their_neighbours_are_public() {
        let public = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.17.255.255 198.20.0.0 \
            223.255.255.255 2001:200::1 2600::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::1";
        assert_eq!(permitted(&[], public), [true; 14]);
    }

    #[test]
    fn a_fake_address_is_named_with_the_flag_that_opens_its_whole_range() {
        let flag = |host: &str, address: &str, allowed: &[IpNet]| {
            let found = vec![address.parse().unwrap()];
            let refusal = super::permitted(allowed, &Host::parse(host).unwrap(), found).err()?;
            Some((refusal.detail.contains("VPN"), refusal.flag?.into_string()))
        };
        for address in ["198.18.0.0", "198.19.255.255"] {
            assert_eq!(
                flag("a.test", address, &[]),
                Some((true, "--allow-net 198.18.0.0/15".into()))
            );
            assert_eq!(flag("a.test", address, &["198.18.0.0/15".parse().unwrap()]), None);
            assert_eq!(
                flag(address, address, &[]),
                Some((false, format!("--allow-net {address}")))
            );
        }
        assert_eq!(flag("a.test", "10.0.0.1", &[]), Some((false, "--allow-net 10.0.0.1".into())));
    }

    #[test]
    fn an_allowed_range_opens_itself_alone() {
        let allowed = ["127.0.0.0/31".parse().unwrap()];
        assert_eq!(
            permitted(&allowed, "127.0.0.1 ::ffff:127.0.0.1 127.0.0.2 ::1"),
            [true, true, false, false]
        );
    }
}
