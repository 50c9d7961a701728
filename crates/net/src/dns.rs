//! Resolves names to addresses, with a separate cause for each way in which DNS can fail.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::pin;
use std::sync::OnceLock;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::future::{Either, select};
use gatepost_evidence::{Cause, Failure};
use hickory_resolver::lookup::Lookup;
use hickory_resolver::net::NetError;
use hickory_resolver::proto::rr::{Name, RData, RecordType};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use url::{Host, Origin};

use crate::name_servers::{NameServers, addresses_in};
use crate::settings::is_localhost;
use crate::{Proxies, Settings, dial};

/// How long to wait for IPv6 addresses once IPv4 ones have come, following RFC 8305.
const IPV6_WAIT: Duration = Duration::from_millis(50);
/// How many of an address's PTR names are checked.
const MAX_NAMES: usize = 4;

/// Which addresses of a name to ask for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Families {
    Both,
    /// IPv6 addresses are asked for only if the name has no IPv4 address.
    Ipv4First,
    Ipv6,
}

pub(crate) struct Resolver {
    servers: Vec<SocketAddr>,
    timeout: Duration,
    permits: Semaphore,
    /// The hosts that the user named. They may lack their search domain, as `web.prod` does in a cluster.
    own_hosts: Vec<Host>,
    /// This is built at the first look-up, so that a machine without DNS settings can still reach IP addresses.
    inner: OnceLock<Result<NameServers, NetError>>,
}

impl Resolver {
    pub(crate) fn new(settings: &Settings) -> Self {
        let exempt = settings.exempt.iter().filter_map(|origin| match origin {
            Origin::Tuple(_, host, _) => Some(host),
            Origin::Opaque(_) => None,
        });
        let proxy = settings.proxy.iter().flat_map(Proxies::all).map(|proxy| &proxy.host);
        Self {
            own_hosts: exempt.chain(proxy).cloned().collect(),
            servers: settings.resolvers.clone(),
            timeout: settings.timeout,
            permits: Semaphore::new(settings.max_lookups),
            inner: OnceLock::new(),
        }
    }

    /// Resolves `host` to at least one address.
    pub(crate) async fn addresses(
        &self,
        host: &Host,
        families: Families,
    ) -> Result<Vec<IpAddr>, Failure> {
        let name = match host {
            Host::Ipv4(address) => return Ok(vec![(*address).into()]),
            Host::Ipv6(address) => return Ok(vec![(*address).into()]),
            Host::Domain(name) => name.trim_end_matches('.'),
        };
        if is_localhost(name) {
            return Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]);
        }
        let (resolver, query) = (self.resolver()?, self.query_for(name)?);
        let listed = resolver.in_hosts_file(&query);
        if !listed.is_empty() {
            return Ok(listed);
        }
        let _permit = self.permits.acquire().await;
        let family = async |kind: RecordType| {
            let addresses = addresses_in(self.query(&query, kind).await?);
            if addresses.is_empty() { Err(no_address(name)) } else { Ok(addresses) }
        };
        let (v4, v6) = (pin!(family(RecordType::A)), pin!(family(RecordType::AAAA)));
        match families {
            Families::Ipv6 => v6.await,
            Families::Ipv4First => match v4.await {
                Err(failure) if !failure.cause.is_transient() => combine(Err(failure), v6.await),
                v4 => v4,
            },
            Families::Both => match select(v4, v6).await {
                Either::Left((Ok(v4), v6)) => {
                    combine(Ok(v4), timeout(IPV6_WAIT, v6).await.unwrap_or(Ok(vec![])))
                }
                Either::Left((v4, v6)) => combine(v4, v6.await),
                Either::Right((v6, v4)) => combine(v4.await, v6),
            },
        }
    }

    /// Whether `address` has a PTR name under one of `domains` that resolves back to it.
    pub(crate) async fn has_name_under(
        &self,
        address: IpAddr,
        domains: &[String],
    ) -> Result<bool, Failure> {
        let _permit = self.permits.acquire().await;
        let records = async |name: &Name, kind| match self.query(name, kind).await {
            Ok(found) => Ok(found.answers().to_vec()),
            Err(failure) if failure.cause.is_transient() => Err(failure),
            Err(_) => Ok(Vec::new()),
        };
        let pointers = records(&Name::from(address), RecordType::PTR).await?;
        let names = pointers.iter().filter_map(|record| match &record.data {
            RData::PTR(name) => Some(&name.0),
            _ => None,
        });
        // Names are compared by labels, since a label may contain a dot.
        let zones = domains.iter().filter_map(|domain| Name::from_ascii(domain).ok());
        let is_theirs = |name: &&Name| zones.clone().any(|it| !it.is_root() && it.zone_of(name));
        let kind = if address.is_ipv4() { RecordType::A } else { RecordType::AAAA };
        for name in names.filter(is_theirs).take(MAX_NAMES) {
            let found = records(name, kind).await?;
            if found.iter().any(|record| record.data.ip_addr() == Some(address)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn query_for(&self, name: &str) -> Result<Name, Failure> {
        // `parse` would refuse the underscores that real host names have.
        let mut query = Name::from_ascii(name).map_err(|_| no_such_name(name))?;
        let is_own =
            self.own_hosts.iter().any(|host| matches!(host, Host::Domain(own) if own == name));
        query.set_fqdn(name.contains('.') && !is_own);
        Ok(query)
    }

    fn query<'a>(
        &'a self,
        query: &'a Name,
        kind: RecordType,
    ) -> BoxFuture<'a, Result<Lookup, Failure>> {
        Box::pin(async move {
            let name = || query.to_ascii().trim_end_matches('.').to_owned();
            let found = timeout(self.timeout, self.resolver()?.query(query, kind)).await;
            found.map_err(|_| timed_out(&name()))?.map_err(|error| failure(&name(), &error))
        })
    }

    fn resolver(&self) -> Result<&NameServers, Failure> {
        self.inner.get_or_init(|| NameServers::new(&self.servers)).as_ref().map_err(|error| {
            let problem = format!("this machine's DNS settings cannot be read ({error})");
            Failure::new(Cause::Local, problem + "; name a resolver").with_flag("--dns")
        })
    }
}

type Family = Result<Vec<IpAddr>, Failure>;

/// Joins the A and AAAA results. A transient failure is returned as such, and is never mistaken for
/// a name with no addresses, or with only IPv6 addresses.
fn combine(v4: Family, v6: Family) -> Family {
    match (v4, v6) {
        (Ok(v4), v6) => Ok([v4, v6.unwrap_or_default()].concat()),
        (Err(v4), _) if v4.cause.is_transient() => Err(v4),
        (Err(_), Ok(v6)) => Ok(v6),
        (Err(v4), Err(v6)) if v4.cause == Cause::DnsNoAddress && v6.cause.is_transient() => Err(v6),
        (Err(v4), Err(_)) => Err(v4),
    }
}

fn failure(name: &str, error: &NetError) -> Failure {
    match error {
        _ if error.is_nx_domain() => no_such_name(name),
        _ if error.is_no_records_found() => no_address(name),
        NetError::Timeout => timed_out(name),
        NetError::Io(error) if let Some(shortage) = dial::local_shortage(error) => shortage,
        _ => lookup_failure(Cause::DnsServfail, name, &format!("failed ({error}); try again")),
    }
}

fn no_such_name(name: &str) -> Failure {
    Failure::new(Cause::DnsNxdomain, format!("the name {name} does not exist; check its spelling"))
}

fn no_address(name: &str) -> Failure {
    Failure::new(Cause::DnsNoAddress, format!("{name} has no address in DNS"))
}

pub(crate) fn timed_out(name: &str) -> Failure {
    lookup_failure(Cause::DnsTimeout, name, "timed out; check the network")
}

fn lookup_failure(cause: Cause, name: &str, what: &str) -> Failure {
    let detail = format!("the look-up of {name} {what}, or name another resolver");
    Failure::new(cause, detail).with_flag("--dns")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_query_is_not_a_name_without_addresses() {
        let (lost, none) = (|| Err(timed_out("a.test")), || Err(no_address("a.test")));
        assert_eq!([combine(lost(), none()), combine(none(), lost())], [lost(), lost()]);
        let found = || Ok(vec![Ipv4Addr::LOCALHOST.into()]);
        assert_eq!([combine(found(), lost()), combine(none(), found())], [found(), found()]);
        assert_eq!(combine(lost(), found()), lost());
    }

    #[test]
    fn only_a_word_or_the_users_own_host_is_tried_in_search_domains() {
        let exempt = Some(url::Url::parse("http://web.test:8080").unwrap().origin());
        let resolver = Resolver::new(&Settings { exempt, ..Settings::default() });
        let is_searched = ["web", "web.test", "other.test"]
            .map(|name| !resolver.query_for(name).unwrap().is_fqdn());
        assert_eq!(is_searched, [true, true, false]);
    }
}
