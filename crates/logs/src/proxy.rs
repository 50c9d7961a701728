//! Whose request it was, behind proxies.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;

use crate::LogSettings;
use crate::entry::Entry;

const SEPARATORS: [char; 4] = [',', ' ', ';', '='];

/// The nearest address that is no proxy's. A client can forge whatever stands before its own.
pub(crate) fn client_of(entry: &Entry<'_>, settings: &LogSettings) -> Option<IpAddr> {
    let trusted = &settings.trusted_proxies;
    let is_proxy = |address: &IpAddr| is_proxy(*address, settings);
    let nearest = |hops: &[IpAddr]| {
        hops.iter().copied().rfind(|hop| !is_proxy(hop)).or(hops.first().copied())
    };
    let peer = address(&entry.client).or_else(|| nearest(&addresses(&entry.client)));
    // With no proxy named, the user's word is taken that there is one.
    let is_relayed = settings.forwarding_header().is_some()
        && (trusted.is_empty() || peer.as_ref().is_none_or(is_proxy));
    if is_relayed { nearest(&forwarded(entry)).or(peer) } else { peer }
}

pub(crate) fn is_proxy(address: IpAddr, settings: &LogSettings) -> bool {
    is_internal(address)
        || settings.trusted_proxies.iter().any(|net: &IpNet| net.contains(&address))
}

/// The first list of addresses among the line's further fields. One with ports is more likely the upstream's.
pub(crate) fn forwarded(entry: &Entry<'_>) -> Vec<IpAddr> {
    let lists = || entry.forwarded.split('"').filter(|list| !addresses(list).is_empty());
    let has_no_port =
        |list: &&str| list.split(SEPARATORS).all(|word| word.parse::<SocketAddr>().is_err());
    lists().find(has_no_port).or_else(|| lists().next()).map(addresses).unwrap_or_default()
}

fn addresses(list: &str) -> Vec<IpAddr> {
    list.split(SEPARATORS).filter_map(address).collect()
}

/// Perhaps with a port, or behind the file's name that `grep` puts first.
pub(crate) fn address(text: &str) -> Option<IpAddr> {
    let with_port = || text.parse::<SocketAddr>().ok().map(|socket| socket.ip());
    let bare_with_port =
        || text.rsplit_once(':').filter(|(_, port)| port.len() == 5)?.0.parse().ok();
    let after_name =
        || text.split_once(':').filter(|(name, _)| name.contains(['.', '/', '_']))?.1.parse().ok();
    text.parse()
        .ok()
        .or_else(with_port)
        .or_else(bare_with_port)
        .or_else(after_name)
        .map(|address: IpAddr| address.to_canonical())
}

/// No crawler comes from such an address, so it is a proxy's or the owner's.
pub(crate) fn is_internal(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => {
            let is_shared = matches!(v4.octets(), [100, 64..=127, ..]);
            v4.is_private()
                || v4.is_loopback()
                || v4.is_link_local()
                || v4.is_unspecified()
                || is_shared
        }
        IpAddr::V6(v6) => v6.is_loopback() || v6.is_unique_local() || v6.is_unicast_link_local(),
    }
}

#[cfg(test)]
mod tests {
    use gatepost_crawlers::Registry;

    use super::*;

    #[test]
    fn only_what_a_proxy_added_is_believed() {
        let (named, trusting) = (
            LogSettings {
                real_ip: Some("X-Real-IP".into()),
                ..LogSettings::new(Registry::builtin())
            },
            LogSettings {
                trusted_proxies: vec!["198.51.100.0/24".parse().unwrap()],
                ..LogSettings::new(Registry::builtin())
            },
        );
        let plain = LogSettings::new(Registry::builtin());
        for (settings, client, forwarded, expected) in [
            (&plain, "10.0.0.1", "192.0.2.1", "10.0.0.1"),
            (&plain, "[::ffff:192.0.2.1]:80", "", "192.0.2.1"),
            (&plain, "2001:db8::1:50122", "", "2001:db8::1"),
            (&plain, "access.log:192.0.2.1", "", "192.0.2.1"),
            (&plain, "203.0.113.9, 192.0.2.1, 10.0.0.1", "", "192.0.2.1"),
            (
                &named,
                "198.51.100.1",
                r#""203.0.113.9, 192.0.2.1, 10.0.0.2" rt=0.1 "203.0.113.8""#,
                "192.0.2.1",
            ),
            (&named, "198.51.100.1", r#""-""#, "198.51.100.1"),
            (&trusting, "198.51.100.1", "203.0.113.9, 192.0.2.1, 198.51.100.2", "192.0.2.1"),
            (&trusting, "192.0.2.1", "203.0.113.9", "192.0.2.1"),
        ] {
            let entry =
                Entry { client: client.into(), forwarded: forwarded.into(), ..Entry::default() };
            assert_eq!(client_of(&entry, settings), expected.parse().ok(), "{client} {forwarded}");
        }
    }
}
