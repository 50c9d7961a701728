//! From a name to addresses, keeping the ways to fail apart.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::pin;
use std::sync::OnceLock;
use std::time::Duration;

use futures_util::future::{Either, select};
use gatepost_evidence::{Cause, Failure};
use hickory_resolver::TokioResolver;
use hickory_resolver::config::{NameServerConfig, ResolveHosts, ResolverConfig};
use hickory_resolver::lookup::Lookup;
use hickory_resolver::net::{NetError, runtime::TokioRuntimeProvider};
use hickory_resolver::proto::rr::{Name, RData, RecordType};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use url::Host;

use crate::{Settings, dial};

/// Short enough for a lost packet to be sent again well within a request's deadline.
const QUERY_TIMEOUT: Duration = Duration::from_secs(3);
/// Enough for the hosts that many sites redirect to. Most names of a census are asked once.
const CACHED_ANSWERS: u64 = 1024;
/// How long IPv6 addresses are waited for once there are others, after RFC 8305.
const IPV6_WAIT: Duration = Duration::from_millis(50);
/// Of the names that one address claims, how many are tried.
const MAX_NAMES: usize = 4;

pub(crate) struct Resolver {
    servers: Vec<SocketAddr>,
    timeout: Duration,
    turns: Semaphore,
    /// Built at the first name, so that a machine with no DNS set up can still reach literals.
    inner: OnceLock<Result<TokioResolver, NetError>>,
}

impl Resolver {
    pub(crate) fn new(settings: &Settings) -> Self {
        Self {
            servers: settings.resolvers.clone(),
            timeout: settings.timeout,
            turns: Semaphore::new(settings.max_lookups),
            inner: OnceLock::new(),
        }
    }

    /// Never empty.
    pub(crate) async fn addresses(&self, host: &Host) -> Result<Vec<IpAddr>, Failure> {
        let name = match host {
            Host::Ipv4(address) => return Ok(vec![(*address).into()]),
            Host::Ipv6(address) => return Ok(vec![(*address).into()]),
            Host::Domain(name) => name.trim_end_matches('.'),
        };
        if name == "localhost" || name.ends_with(".localhost") {
            return Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]);
        }
        let resolver = self.resolver()?;
        // With a final dot, no search domain is tried. Only a one-word name can need them.
        let query = if name.contains('.') { format!("{name}.") } else { name.to_owned() };
        let _turn = self.turns.acquire().await;
        let family = async |kind: RecordType| {
            let found = self.ask(resolver, &query, kind).await?;
            let addresses: Vec<IpAddr> =
                found.answers().iter().filter_map(|record| record.data.ip_addr()).collect();
            if addresses.is_empty() { Err(no_address(name)) } else { Ok(addresses) }
        };
        let (v4, v6) =
            match select(pin!(family(RecordType::A)), pin!(family(RecordType::AAAA))).await {
                Either::Left((v4 @ Ok(_), v6)) => {
                    (v4, timeout(IPV6_WAIT, v6).await.unwrap_or(Ok(Vec::new())))
                }
                Either::Left((v4, v6)) => (v4, v6.await),
                Either::Right((v6, v4)) => (v4.await, v6),
            };
        combine(v4, v6)
    }

    /// Whether `address` claims a name under one of `domains` that leads back to it.
    pub(crate) async fn has_name_under(
        &self,
        address: IpAddr,
        domains: &[String],
    ) -> Result<bool, Failure> {
        let (resolver, _turn) = (self.resolver()?, self.turns.acquire().await);
        let records = async |name: &str, kind| match self.ask(resolver, name, kind).await {
            Ok(found) => Ok(found.answers().to_vec()),
            Err(failure) if failure.cause.is_transient() => Err(failure),
            Err(_) => Ok(Vec::new()),
        };
        let pointers = records(&Name::from(address).to_ascii(), RecordType::PTR).await?;
        let names = pointers.iter().filter_map(|record| match &record.data {
            RData::PTR(name) => Some(&name.0),
            _ => None,
        });
        // By labels: a label may hold a dot.
        let is_theirs = |name: &&Name| {
            domains.iter().any(|domain| {
                Name::from_ascii(domain)
                    .is_ok_and(|domain| !domain.is_root() && domain.zone_of(name))
            })
        };
        for name in names.filter(is_theirs).take(MAX_NAMES).map(Name::to_ascii) {
            let found =
                records(&name, if address.is_ipv4() { RecordType::A } else { RecordType::AAAA })
                    .await?;
            if found.iter().any(|record| record.data.ip_addr() == Some(address)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn ask(
        &self,
        resolver: &TokioResolver,
        query: &str,
        kind: RecordType,
    ) -> Result<Lookup, Failure> {
        let name = query.trim_end_matches('.');
        let found = timeout(self.timeout, resolver.lookup(query, kind)).await;
        found.map_err(|_| timed_out(name))?.map_err(|error| failure(name, &error))
    }

    fn resolver(&self) -> Result<&TokioResolver, Failure> {
        self.inner.get_or_init(|| self.build()).as_ref().map_err(|error| {
            Failure::new(Cause::Local, format!("this machine's DNS settings cannot be read ({error}); name a resolver with --dns"))
        })
    }

    fn build(&self) -> Result<TokioResolver, NetError> {
        let server = |address: &SocketAddr| {
            let mut server = NameServerConfig::udp_and_tcp(address.ip());
            server.connections.iter_mut().for_each(|connection| connection.port = address.port());
            server
        };
        let mut builder = if self.servers.is_empty() {
            TokioResolver::builder_tokio()?
        } else {
            let config =
                ResolverConfig::from_name_servers(self.servers.iter().map(server).collect());
            let mut builder =
                TokioResolver::builder_with_config(config, TokioRuntimeProvider::default());
            builder.options_mut().use_hosts_file = ResolveHosts::Never;
            builder
        };
        let options = builder.options_mut();
        (options.timeout, options.attempts) = (QUERY_TIMEOUT, 1);
        options.cache_size = CACHED_ANSWERS;
        builder.build()
    }
}

type Family = Result<Vec<IpAddr>, Failure>;

/// A query that was lost never passes for a name without addresses, or with IPv6 alone.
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
        _ if error.is_nx_domain() => Failure::new(
            Cause::DnsNxdomain,
            format!("the name {name} does not exist; check its spelling"),
        ),
        _ if error.is_no_records_found() => no_address(name),
        NetError::Timeout => timed_out(name),
        NetError::Io(error) if let Some(shortage) = dial::local_shortage(error) => shortage,
        _ => Failure::new(
            Cause::DnsServfail,
            format!(
                "the look-up of {name} failed ({error}); try again, or another resolver with --dns"
            ),
        ),
    }
}

fn no_address(name: &str) -> Failure {
    Failure::new(Cause::DnsNoAddress, format!("{name} has no address in DNS"))
}

pub(crate) fn timed_out(name: &str) -> Failure {
    Failure::new(
        Cause::DnsTimeout,
        format!(
            "the look-up of {name} timed out; check the network, or name a resolver with --dns"
        ),
    )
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
}
