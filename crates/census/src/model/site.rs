//! Whether a file came from a domain's own site, or from another one that it redirects to.

/// The host of a serialised URL or origin, with its port if that is not the default.
pub(crate) fn authority_of(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split('/').next().unwrap_or_default();
    authority.rsplit('@').next().unwrap_or_default()
}

pub(crate) fn without_port(authority: &str) -> &str {
    let with_port = authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
    with_port.map_or(authority, |(host, _)| host)
}

/// The host of `url`, if its registrable domain by the Public Suffix List is not that of `domain`.
pub(crate) fn off_site_host<'u>(domain: &str, url: &'u str) -> Option<&'u str> {
    let (domain, host) = (without_port(domain), without_port(authority_of(url)));
    let host = host.trim_end_matches('.');
    let is_same_name = host.trim_start_matches("www.") == domain.trim_start_matches("www.");
    (!is_same_name && registrable_domain(host) != registrable_domain(domain)).then_some(host)
}

fn registrable_domain(host: &str) -> &str {
    let is_address = host.ends_with(|c: char| c.is_ascii_digit() || c == ']');
    psl::domain_str(host).filter(|_| !is_address).unwrap_or(host)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_a_registrable_domain() {
        for (domain, url, off_site) in [
            ("tea.test", "https://www.tea.test/llms.txt", None),
            ("tea.test:8080", "https://me@docs.tea.test.:8443/llms.txt", None),
            ("shop.tea.co.uk", "https://docs.tea.co.uk/llms.txt", None),
            ("github.io", "https://www.github.io/llms.txt", None),
            ("tea.test", "https://cups.test/tea.test/llms.txt", Some("cups.test")),
            ("tea.co.uk", "https://cups.co.uk/llms.txt", Some("cups.co.uk")),
            ("tea.github.io", "https://cups.github.io/llms.txt", Some("cups.github.io")),
            ("127.0.0.1", "http://127.1.0.1/llms.txt", Some("127.1.0.1")),
            ("tea.test", "http://[::1]/llms.txt", Some("[::1]")),
        ] {
            assert_eq!(off_site_host(domain, url), off_site, "{domain} {url}");
        }
    }
}
