//! From a name to addresses, keeping the ways to fail apart.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::OnceLock;
use std::time::Duration;

use gatepost_evidence::{Cause, Failure};
use hickory_resolver::TokioResolver;
use hickory_resolver::config::{LookupIpStrategy, NameServerConfig, ResolveHosts, ResolverConfig};
use hickory_resolver::net::{NetError, runtime::TokioRuntimeProvider};
use url::Host;

use crate::dial;

/// Short enough for a lost packet to be sent again well within a request's deadline.
const QUERY_TIMEOUT: Duration = Duration::from_secs(3);

pub(crate) struct Resolver {
    servers: Vec<SocketAddr>,
    /// Built at the first name, so that a machine with no DNS set up can still reach literals.
    inner: OnceLock<Result<TokioResolver, NetError>>,
}

impl Resolver {
    pub(crate) fn new(servers: Vec<SocketAddr>) -> Self {
        Self { servers, inner: OnceLock::new() }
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
        let resolver = self.inner.get_or_init(|| self.build()).as_ref().map_err(|error| {
            Failure::new(Cause::Local, format!("this machine's DNS settings cannot be read ({error}); name a resolver with --dns"))
        })?;
        // With a final dot, no search domain is tried. Only a one-word name can need them.
        let query = if name.contains('.') { format!("{name}.") } else { name.to_owned() };
        let found = resolver.lookup_ip(query).await.map_err(|error| failure(name, &error))?;
        let addresses: Vec<IpAddr> = found.iter().collect();
        if addresses.is_empty() { Err(no_address(name)) } else { Ok(addresses) }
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
        (options.ip_strategy, options.timeout, options.attempts) =
            (LookupIpStrategy::Ipv4AndIpv6, QUERY_TIMEOUT, 1);
        builder.build()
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
