//! Finds a request's client address behind proxies.

use std::net::{IpAddr, SocketAddr};

use crate::LogSettings;
use crate::address::{is_internal, parse_address};
use crate::entry::LogEntry;

const SEPARATORS: [char; 4] = [',', ' ', ';', '='];

/// Returns the rightmost forwarded address that is not a proxy's. A client can forge those to its
/// left.
pub(crate) fn client_of(entry: &LogEntry<'_>, settings: &LogSettings) -> Option<IpAddr> {
    let trusted = &settings.trusted_proxies;
    let is_proxy = |address: &IpAddr| is_proxy(*address, settings);
    let nearest = |hops: &[IpAddr]| {
        hops.iter().copied().rfind(|hop| !is_proxy(hop)).or(hops.first().copied())
    };
    let peer = parse_address(&entry.client).or_else(|| nearest(&addresses(&entry.client)));
    // If the user names the header but no proxy, every peer is taken for a proxy.
    let is_relayed = settings.forwarding_header().is_some()
        && (trusted.is_empty() || peer.as_ref().is_none_or(is_proxy));
    if is_relayed { nearest(&forwarded(entry)).or(peer) } else { peer }
}

pub(crate) fn is_proxy(address: IpAddr, settings: &LogSettings) -> bool {
    is_internal(address) || settings.trusted_proxies.iter().any(|net| net.contains(&address))
}

/// Finds the first address list in the extra fields. A list with ports is a last resort, as it is
/// often the upstream's.
fn forwarded(entry: &LogEntry<'_>) -> Vec<IpAddr> {
    let lists = || entry.forwarded.split('"').filter(|list| !addresses(list).is_empty());
    let has_no_port =
        |list: &&str| list.split(SEPARATORS).all(|word| word.parse::<SocketAddr>().is_err());
    lists().find(has_no_port).or_else(|| lists().next()).map(addresses).unwrap_or_default()
}

fn addresses(list: &str) -> Vec<IpAddr> {
    list.split(SEPARATORS).filter_map(parse_address).collect()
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
            let entry = LogEntry {
                client: client.into(),
                forwarded: forwarded.into(),
                ..LogEntry::default()
            };
            assert_eq!(client_of(&entry, settings), expected.parse().ok(), "{client} {forwarded}");
        }
    }
}
