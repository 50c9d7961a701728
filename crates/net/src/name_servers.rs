//! Makes hickory choose among the hosts file and several name servers as the system's resolver does.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use hickory_resolver::config::{NameServerConfig, ResolveHosts, ResolverConfig, ResolverOpts};
use hickory_resolver::lookup::Lookup;
use hickory_resolver::net::{DnsError, NetError, runtime::TokioRuntimeProvider};
use hickory_resolver::proto::op::{Query, ResponseCode};
use hickory_resolver::proto::rr::{Name, RecordType};
use hickory_resolver::{Hosts, TokioResolver, system_conf};

/// This is short enough for a lost packet to be sent again well within a request's deadline.
const QUERY_TIMEOUT: Duration = Duration::from_secs(3);
/// The cache is only for the hosts that many sites redirect to. A census looks most names up once.
const CACHED_ANSWERS: u64 = 1024;

pub(crate) struct NameServers {
    combined: TokioResolver,
    /// One resolver for each server. In `combined`, the first server to refuse a query ends it for all.
    separate: Vec<TokioResolver>,
    hosts: Hosts,
}

impl NameServers {
    /// If `servers` is empty, uses the system's servers and its hosts file.
    pub(crate) fn new(servers: &[SocketAddr]) -> Result<Self, NetError> {
        let ((config, mut options), hosts) = if servers.is_empty() {
            (system_conf::read_system_conf()?, Hosts::from_system().unwrap_or_default())
        } else {
            let config = ResolverConfig::from_name_servers(servers.iter().map(server).collect());
            ((config, ResolverOpts::default()), Hosts::default())
        };
        (options.timeout, options.attempts) = (QUERY_TIMEOUT, 1);
        (options.cache_size, options.use_hosts_file) = (CACHED_ANSWERS, ResolveHosts::Never);
        let build = |servers: &[NameServerConfig]| {
            let mut config = config.clone();
            config.name_servers = servers.to_vec();
            TokioResolver::builder_with_config(config, TokioRuntimeProvider::default())
                .with_options(options.clone())
                .build()
        };
        let servers = &config.name_servers;
        let separate = servers.chunks(1).filter(|_| servers.len() > 1).map(build);
        Ok(Self { combined: build(servers)?, separate: separate.collect::<Result<_, _>>()?, hosts })
    }

    /// A name in the hosts file is not looked up in DNS, even if the file gives only one address family.
    pub(crate) fn in_hosts_file(&self, name: &Name) -> Vec<IpAddr> {
        let family = |kind| self.hosts.lookup_static_host(&Query::query(name.clone(), kind));
        let found = [RecordType::A, RecordType::AAAA].into_iter().filter_map(family);
        found.flat_map(addresses_in).collect()
    }

    pub(crate) async fn query(&self, name: &Name, kind: RecordType) -> Result<Lookup, NetError> {
        let mut found = self.combined.lookup(name.clone(), kind).await;
        for resolver in &self.separate {
            if let Err(NetError::Dns(DnsError::ResponseCode(ResponseCode::Refused))) = found {
                found = Box::pin(resolver.lookup(name.clone(), kind)).await;
            }
        }
        found
    }
}

pub(crate) fn addresses_in(found: Lookup) -> Vec<IpAddr> {
    found.answers().iter().filter_map(|record| record.data.ip_addr()).collect()
}

fn server(address: &SocketAddr) -> NameServerConfig {
    let mut server = NameServerConfig::udp_and_tcp(address.ip());
    server.connections.iter_mut().for_each(|connection| connection.port = address.port());
    server
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_family_in_the_hosts_file_settles_a_name() {
        let mut resolvers = NameServers::new(&[([127, 0, 0, 1], 9).into()]).unwrap();
        resolvers.hosts.read_hosts_conf(b"127.0.0.5 staging.test".as_slice()).unwrap();
        let listed = |name| resolvers.in_hosts_file(&Name::from_ascii(name).unwrap());
        assert_eq!(
            [listed("staging.test."), listed("other.test.")],
            [vec![IpAddr::from([127, 0, 0, 5])], vec![]]
        );
    }
}
