//! Parses the client addresses that logs hold.

use std::net::{IpAddr, SocketAddr};

/// Parses an address that may have a port after it, or the file name that `grep` puts before it.
pub(crate) fn parse_address(text: &str) -> Option<IpAddr> {
    let with_port = || text.parse::<SocketAddr>().ok().map(|socket| socket.ip());
    let unbracketed_with_port =
        || text.rsplit_once(':').filter(|(_, port)| port.len() == 5)?.0.parse().ok();
    let after_name =
        || text.split_once(':').filter(|(name, _)| name.contains(['.', '/', '_']))?.1.parse().ok();
    let found = text.parse().ok().or_else(with_port).or_else(unbracketed_with_port);
    Some(found.or_else(after_name)?.to_canonical())
}

/// No crawler comes from a private or local address, so such an address is a proxy's or the owner's.
pub(crate) fn is_internal(address: IpAddr) -> bool {
    match address {
        // Carrier-grade NAT, and the unspecified address.
        IpAddr::V4(v4) if matches!(v4.octets(), [100, 64..=127, ..] | [0, 0, 0, 0]) => true,
        IpAddr::V4(v4) => v4.is_private() || v4.is_loopback() || v4.is_link_local(),
        IpAddr::V6(v6) => v6.is_loopback() || v6.is_unique_local() || v6.is_unicast_link_local(),
    }
}
