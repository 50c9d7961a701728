//! Egress proxies: the environment's variables, and real proxies that alone can resolve a name.

use std::net::SocketAddr;
use std::process::Command;

use gatepost_testweb::{Authority, Dns};

use crate::harness::*;
use crate::server::{Server, free_address};

/// Runs a command on a machine that can resolve no name.
fn without_dns(line: &str, variables: &[(&str, &str)]) -> Run {
    let (dns, work) = (Dns::start(&[]), folder(&[("list", "site.test")]));
    let line = format!("{line} --dns={} --retries=0", dns.address);
    let mut command = command_in(work.path(), &Vec::from_iter(line.split_whitespace()));
    command.envs(variables.iter().copied()).output().unwrap().into()
}

#[test]
fn the_variables_are_used_on_request_and_named_in_a_failure() {
    let proxy = healthy().start();
    let set = [("HTTP_PROXY", &*format!("http://{}", proxy.address))];
    let fetch = "fetch http://site.test/a.md --no-cache";
    without_dns(fetch, &set).assert_refused("HTTP_PROXY is set but not used");
    without_dns(&format!("{fetch} --proxy=env"), &set).assert_refused("(--proxy-dns)");
    assert_eq!(proxy.seen().len(), 0);
    let by_name = format!("{fetch} --proxy=env --proxy-dns");
    without_dns(&by_name, &[set[0], ("no_proxy", ".test")])
        .assert_refused("since NO_PROXY lists the host");
    without_dns(&by_name, &[]).assert_refused("neither HTTP_PROXY nor ALL_PROXY is set");
    without_dns(&by_name, &set).succeeded().assert_says("A page");
}

/// Squid resolves site.test by a hosts file, and allows that name alone.
fn squid(folder: &std::path::Path, address: SocketAddr) -> Server {
    let at = folder.display();
    let config = format!(
        "http_port {address}\nhosts_file {at}/hosts\ndns_nameservers 127.0.0.1\nvisible_hostname proxy.test\n\
        acl listed dstdomain -n site.test\nhttp_access allow listed\nhttp_access deny all\ncache deny all\n\
        pid_filename none\naccess_log none\ncache_log /dev/null\nnetdb_filename none\npinger_enable off\nshutdown_lifetime 0 seconds\n"
    );
    #[cfg(unix)]
    std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    std::fs::write(folder.join("hosts"), "127.0.0.1 site.test\n").unwrap();
    std::fs::write(folder.join("squid.conf"), config).unwrap();
    let name = format!("gatepost{}", address.port());
    Server::other(
        Command::new("squid").args(["-N", "-n", &name, "-f"]).arg(folder.join("squid.conf")),
        address,
    )
}

#[test]
#[ignore = "needs Squid and curl"]
fn squid_carries_requests_by_name_and_its_refusals_are_not_the_sites() {
    let (authority, work, address) = (Authority::generate(), folder(&[]), free_address());
    let (secure, plain) = (healthy().http2(&authority).start(), healthy().start());
    let _squid = squid(work.path(), address);
    let (port, cacert) = (secure.address.port(), authority.pem_file().display());
    let flags = format!("--proxy=http://{address} --cacert={cacert}");
    let fetch = |url: &str, more: &str| {
        without_dns(&format!("fetch {url}/a.md --no-cache {flags} {more}"), &[])
    };
    for url in
        [format!("https://site.test:{port}"), format!("http://site.test:{}", plain.address.port())]
    {
        fetch(&url, "--proxy-dns").succeeded().assert_says("A page");
    }
    for url in ["https://other.test", "http://other.test"] {
        fetch(url, "--proxy-dns").assert_refused("did not connect us: it answered 403");
    }
    let by_address = format!("--connect-to=::127.0.0.1:{port} --allow-net=127.0.0.1");
    fetch("https://site.test", &by_address).assert_refused("may need its name (--proxy-dns)");

    let db = work.path().join("run.db");
    let network = format!(
        "--db={} {flags} --proxy-dns --connect-to=:443::{port} --format=json",
        db.display()
    );
    assert_eq!(
        without_dns(&format!("census run list {network}"), &[]).json()["llms"]["present"],
        1
    );
    without_dns(&format!("census crosscheck --sample=1 {network}"), &[])
        .succeeded()
        .assert_says(r#""agreed": 1"#);
}

#[test]
fn a_socks5h_proxy_gets_the_name() {
    let site = healthy().start();
    let proxy = gatepost_testweb::Raw::socks(site.address);
    let fetch = |scheme| {
        without_dns(
            &format!("fetch http://site.test/a.md --no-cache --proxy={scheme}://{}", proxy.address),
            &[],
        )
    };
    fetch("socks5").assert_refused("(--proxy-dns)");
    fetch("socks5h").succeeded().assert_says("A page");
}
